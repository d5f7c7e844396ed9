package program

// readers print or search files.
var readers = []Program{
	{Names: "cat", Operands: "read...", Handler: HandleCat, Harmless: &onlyReads},
	{
		Names: `bzcat lz4cat xzcat zcat|gzcat zstdcat most more zless zmore rev tsort sum cksum b2sum md5 md5sum
			sha1sum sha224sum sha256sum sha384sum sha512sum json.tool jsonlint yamllint shellcheck colordiff glow`,
		Operands: "read...",
		Harmless: &printerHarmless,
	},
	{Names: "wc", Options: "--files0-from=read", Operands: "read...", Traits: Superficial, Harmless: &onlyReads},
	{
		Names:    "head",
		Options:  "-n|--lines= -c|--bytes=",
		Operands: "read...",
		Handler:  HandleHeadOrTail,
		Harmless: &onlyReads,
	},
	{
		Names:    "tail",
		Options:  "-n|--lines= -c|--bytes= -f|--follow -s|--sleep-interval= --pid=",
		Operands: "read...",
		Handler:  HandleHeadOrTail,
		Harmless: &onlyReads,
	},
	{Names: "tac", Options: "-s|--separator=", Operands: "read...", Handler: HandleReorder, Harmless: &onlyReads},
	{
		Names:    "less",
		Embedded: &usesPager,
		Options:  "-p|--pattern= -x|--tabs= -o|-O|--log-file=write",
		Operands: "read...",
		Traits:   PlusOptions,
		Harmless: &lessHarmless,
	},
	{
		Names:    "bat|batcat",
		Embedded: &usesPager,
		Options:  "-l|--language= -r|--line-range= -H|--highlight-line= --style= --theme= --pager=script",
		Operands: "read...",
		Harmless: &batHarmless,
	},
	{
		Names: "nl",
		Options: `-b|--body-numbering= -d= -f= -h= -i= -l= -n|--number-format= -s|--number-separator= -v=
			-w|--number-width=`,
		Operands: "read...",
		Harmless: &onlyReads,
	},
	{
		Names:    "od",
		Options:  "-A|--address-radix= -j|--skip-bytes= -N|--read-bytes= -t|--format= -w|--width=?",
		Operands: "read...",
		Harmless: &onlyReads,
	},
	{
		Names:    "hexdump|hd",
		Options:  "-e|--format= -n|--length= -s|--skip= -f|--format-file=read",
		Operands: "read...",
		Harmless: &onlyReads,
	},
	{
		Names:    "xxd",
		Options:  "-c|-cols= -g|-groupsize= -l|-len= -s|-seek= -o= -n|-name=",
		Operands: "read write",
		Traits:   SingleDash,
		Harmless: &oneInputHarmless,
	},
	{Names: "strings", Options: "-n|--bytes= -t|--radix= -e|--encoding=", Operands: "read...", Harmless: &onlyReads},
	{
		Names:    "cut",
		Options:  "-b|--bytes= -c|--characters= -d|--delimiter= -f|--fields= --output-delimiter=",
		Operands: "read...",
		Harmless: &onlyReads,
	},
	{Names: "paste", Options: "-d|--delimiters=", Operands: "read...", Harmless: &onlyReads},
	{
		Names:    "column",
		Options:  "-s|--separator= -c|--output-width= -o|--output-separator= -N|--table-columns=",
		Operands: "read...",
		Harmless: &onlyReads,
	},
	{Names: "fold fmt", Options: "-w|--width= -p|--prefix= -g|--goal=", Operands: "read...", Harmless: &onlyReads},
	{Names: "expand unexpand", Options: "-t|--tabs=", Operands: "read...", Harmless: &onlyReads},
	{
		Names:    "pr",
		Options:  "-h|--header= -l|--length= -o|--indent= -w|--width= -W|--page-width= -s=? -n=? -S=?",
		Operands: "read...",
		Harmless: &onlyReads,
	},
	{
		Names:    "numfmt",
		Options:  "-d|--delimiter= --field= --format= --from= --to= --padding= --suffix= --round=",
		Operands: "text...",
		Harmless: &onlyReads,
	},
	{Names: "comm", Options: "--output-delimiter=", Operands: "read...", Harmless: &onlyReads},
	{Names: "join", Options: "-1= -2= -j= -a= -v= -e= -o= -t=", Operands: "read...", Harmless: &onlyReads},
	{Names: "cmp", Options: "-i|--ignore-initial= -n|--bytes=", Operands: "read read", Harmless: &onlyReads},
	{
		Names:    "diff",
		Options:  compareOptions,
		Operands: "read...",
		Forms:    []Form{{When: "-q", Operands: "name..."}, {When: "-r", Operands: "tree..."}},
		Traits:   Abbreviates,
		Handler:  HandleDiff,
		Harmless: &diffHarmless,
	},
	{
		Names:    "diff3 sdiff",
		Options:  "-L|--label= -I|--ignore-matching-lines= -o|--output=write --diff-program=script",
		Operands: "read...",
		Traits:   Abbreviates,
		Harmless: &diffHarmless,
	},
	{
		Names: "sort",
		Options: `-o|--output=write -k|--key= -t|--field-separator= -S|--buffer-size= -T|--temporary-directory=
			--parallel= --sort= --compress-program=script --files0-from=read --random-source=read --batch-size=`,
		Operands: "read...",
		Handler:  HandleReorder,
		Harmless: &sortHarmless,
		Traits:   Abbreviates,
	},
	{
		Names:    "shuf",
		Options:  "-o|--output=write -n|--head-count= -i|--input-range= -e|--echo",
		Operands: "read...",
		Forms:    []Form{{When: "-e", Operands: "text..."}},
		Harmless: &outputOptionHarmless,
	},
	{
		Names:    "uniq",
		Options:  "-f|--skip-fields= -s|--skip-chars= -w|--check-chars=",
		Operands: "read write",
		Handler:  HandleReorder,
		Harmless: &oneInputHarmless,
	},
	{
		Names:    "base64 base32 basenc",
		Options:  "-w|--wrap= -o|--output=write",
		Operands: "read...",
		Harmless: &outputOptionHarmless,
	},
	{Names: "shasum", Options: "-a|--algorithm=", Operands: "read...", Harmless: &onlyReads},
	{
		Names:    "iconv",
		Options:  "-f|--from-code= -t|--to-code= -o|--output=write",
		Operands: "read...",
		Harmless: &outputOptionHarmless,
	},
	{Names: "look", Operands: "pattern read...", Harmless: &onlyReads},
	{
		Names:    "split",
		Options:  "-l|--lines= -b|--bytes= -n|--number= -C= -a|--suffix-length= --filter=script",
		Operands: "read write",
		Traits:   Abbreviates,
	},
	{Names: "csplit", Options: "-f|--prefix=write -b= -n=", Operands: "read text..."},
	{
		Names:    "grep|egrep|fgrep|ugrep",
		Options:  grepOptions,
		Operands: "pattern read...",
		Forms:    []Form{{When: "-f", Operands: "read..."}},
		Handler:  HandleGrep,
		Harmless: &grepHarmless,
		Traits:   Abbreviates,
	},
	{
		Names:    "zgrep|zegrep bzgrep xzgrep",
		Options:  grepOptions,
		Operands: "pattern read...",
		Forms:    []Form{{When: "-f", Operands: "read..."}},
		Harmless: &onlyReads,
	},
	{
		Names: "rg",
		Options: `-e|--regexp=pattern -f|--file=read -g|--glob= --iglob= -t|--type= -T|--type-not= --type-add=
			-.|--hidden -u|--unrestricted --no-ignore --no-ignore-vcs -L|--follow -l|--files-with-matches
			--files-without-match -c|--count --count-matches -q|--quiet --files -m|--max-count= -A|--after-context=
			-B|--before-context= -C|--context= -d|--max-depth|--maxdepth= -r|--replace= -M|--max-columns=
			-j|--threads= -E|--encoding= --color= --colors= --sort= --sortr= --max-filesize= --ignore-file=name
			--engine= --pre=script --pre-glob= --type-list --context-separator= --path-separator= -V|--version
			-h|--help --hostname-bin=script --no-hidden --no-follow --ignore --ignore-dot --ignore-exclude
			--ignore-global --ignore-parent --ignore-vcs --require-git`,
		Operands: "pattern tree...",
		Forms:    []Form{{When: "--files --type-list -V -h", Operands: "name..."}, {When: "-f", Operands: "tree..."}},
		Handler:  HandleRipgrep,
		Harmless: &rgHarmless,
	},
	{Names: "ag", Options: agOptions, Operands: "pattern tree...", Handler: HandleAg, Harmless: &agHarmless},
	{Names: "ack", Options: agOptions, Operands: "pattern tree...", Handler: HandleAck, Harmless: &agHarmless},
	{
		Names: "sed",
		Options: `-e|--expression=code -f|--file=file -i|--in-place=? -n|--quiet|--silent -E|-r|--regexp-extended
			-l|--line-length= -s|--separate -u|--unbuffered -z|--null-data --posix --debug --sandbox --follow-symlinks`,
		Operands: "code read...",
		Forms:    []Form{{When: "-i", Operands: "code edit..."}},
		Traits:   Abbreviates,
		Language: Sed,
		Harmless: &sedHarmless,
	},
	{
		Names:    "awk|gawk|mawk|nawk",
		Options:  "-F|--field-separator= -v|--assign= -f|--file=file -e|--source=code -i|--include=",
		Operands: "code read...",
		Forms:    []Form{{When: "-i", Operands: "code edit..."}},
		Language: Awk,
		Harmless: &awkHarmless,
	},
	{
		Names: "jq gojq",
		Options: `-f|--from-file --arg=text,text --argjson=text,text --slurpfile=text,read --rawfile=text,read
			--indent= -L= --args --jsonargs`,
		Operands: "pattern read...",
		Forms:    []Form{{When: "-f", Operands: "read..."}, {When: "--args --jsonargs", Operands: "pattern text..."}},
		Harmless: &jqHarmless,
	},
	{
		Names: "yq",
		Options: `-i|--inplace|--in-place -o|--output-format= -p|--input-format= -I|--indent= --from-file=read
			--arg=text,text`,
		Operands: "peek...",
		Forms:    []Form{{When: "-i", Operands: "overwrite..."}},
		Harmless: &yqHarmless,
	},
	{
		Names: "openssl",
		Options: `-in=read -key=read -inkey=read -signkey=read -CAkey=read -out=write -keyout=write -connect=host
			-subj= -days= -newkey= -passin= -passout= -k=+secret -K=+secret -servername=`,
		Traits: SingleDash,
	},
	{Names: "gpg|gpg2", Options: "-o|--output=write -r|--recipient= -u|--local-user="},
	{Names: "age", Options: "-o|--output=write -r|--recipient= -i|--identity="},
	// These use a key without showing it.
	{Names: "ssh-add ssh-copy-id", Options: "-i=name", Operands: "name..."},
	// This one makes a key, or takes apart one that is there.
	{Names: "ssh-keygen", Options: "-f=unsure -t= -b= -C= -N=+secret -P=+secret -R= -F=", Operands: "text..."},
}

// writers change, copy or remove files.
var writers = []Program{
	{
		Names: "rm",
		Options: `-r|-R|--recursive -f|--force -d|--dir -v|--verbose -i -I --interactive=? --one-file-system
			--no-preserve-root --preserve-root=?`,
		Operands: "remove...",
		Forms:    []Form{{When: "-r", Operands: "purge..."}},
		Traits:   Silent | Abbreviates,
	},
	{Names: "rmdir unlink", Operands: "remove...", Harmless: &noHelp},
	{Names: "rimraf del-cli premove trash|trash-put", Operands: "purge..."},
	{
		Names:    "shred",
		Options:  "-u|--remove -z|--zero -f|--force -n|--iterations= -s|--size= --random-source=",
		Operands: "write...",
		Traits:   Abbreviates,
	},
	{Names: "touch", Options: "-d|--date= -t= -r|--reference=name", Operands: "write...", Traits: Abbreviates | Silent},
	{
		Names:    "truncate fallocate",
		Options:  "-s|--size= -l|--length= -r|--reference=name",
		Operands: "write...",
		Traits:   Abbreviates,
	},
	{Names: "mkdir", Options: "-m|--mode= -p|--parents", Operands: "write...", Traits: Silent, Handler: HandleMkdir},
	{Names: "mkfifo", Options: "-m|--mode= -p|--parents", Operands: "write..."},
	{
		Names:    "tee",
		Options:  "-a|--append",
		Operands: "write...",
		Handler:  HandleTee,
		Harmless: &onlyReads,
		Traits:   Abbreviates,
	},
	{Names: "sponge", Options: "-a|--append", Operands: "write...", Harmless: &noHelp},
	{
		Names:    "dd",
		Options:  "if=read of=write bs= count= skip= seek= conv= status= iflag= oflag=",
		Operands: "text...",
		Traits:   Keyed,
	},
	{
		Names: "cp",
		Options: `-r|-R|--recursive -a|--archive -f|--force -s|--symbolic-link -L|--dereference
			-t|--target-directory=dest -T|--no-target-directory -S|--suffix= --backup=? --preserve=? --reflink=?
			--no-preserve= --parents`,
		Operands: "read... dest",
		Forms:    []Form{{When: "-s", Operands: "link... dest"}, {When: "-r -a", Operands: "tree... dest"}},
		Traits:   Abbreviates | Silent,
		Handler:  HandleCp,
	},
	{Names: "ditto", Operands: "tree... dest"},
	{Names: "xcopy robocopy", Operands: "tree fill text..."},
	{
		Names:    "mv",
		Options:  "-f|--force -t|--target-directory=dest -T|--no-target-directory -S|--suffix= --backup=?",
		Operands: "move... dest",
		Traits:   Abbreviates | Silent,
	},
	{
		Names: "install",
		Options: `-m|--mode= -o|--owner= -g|--group= -d|--directory -t|--target-directory=dest
			-T|--no-target-directory -S|--suffix=`,
		Operands: "read... dest",
		Forms:    []Form{{When: "-d", Operands: "write..."}},
		Traits:   Abbreviates,
	},
	{
		Names: "ln link",
		Options: `-s|--symbolic -f|--force -r|--relative -t|--target-directory=dest
			-T|-n|--no-target-directory|--no-dereference -S|--suffix=`,
		Operands: "read... dest",
		Forms:    []Form{{When: "-s", Operands: "link... dest"}},
		Traits:   Abbreviates,
	},
	// chmod -x is a mode that looks like an option.
	{
		Names:    "chmod",
		Options:  "-R|--recursive -r|-w|-x|-X|-s|-t --reference=name",
		Operands: "pattern write...",
		Forms: []Form{
			{When: "-r --reference", And: "-R", Operands: "alter..."},
			{When: "-r --reference", Operands: "write..."},
			{When: "-R", Operands: "pattern alter..."},
		},
		Traits: Abbreviates | Silent | ClosesFolders | Superficial,
	},
	{
		Names:    "chown chgrp",
		Options:  "-R|--recursive --reference=name --from=",
		Operands: "pattern write...",
		Forms: []Form{
			{When: "--reference", And: "-R", Operands: "alter..."},
			{When: "--reference", Operands: "write..."},
			{When: "-R", Operands: "pattern alter..."},
		},
		Traits: Abbreviates | Superficial,
	},
	{Names: "chattr chflags setfacl xattr", Options: "-m= -x= -d=", Operands: "overwrite..."},
	{Names: "apply_patch applypatch", Operands: "text...", Traits: SingleDash, Handler: HandleApplyPatch},
	{
		Names:    "patch",
		Options:  "-i|--input=read -o|--output=write -d|--directory=dir -p|--strip= -r|--reject-file=write --dry-run",
		Operands: "edit read",
		Forms:    []Form{{When: "--dry-run", Operands: "read..."}},
		Harmless: &patchHarmless,
		Traits:   Abbreviates,
	},
	{
		Names:    "vi|vim|nvim ex ed nano pico emacs micro sudoedit dos2unix unix2dos",
		Options:  "-c|--cmd= -u= -S= --eval=",
		Operands: "edit...",
		Traits:   PlusOptions,
	},
	{
		Names:    "sd",
		Options:  "-p|--preview -f|--flags=",
		Operands: "pattern text edit...",
		Forms:    []Form{{When: "-p", Operands: "pattern text read..."}},
	},
	{Names: "rename", Operands: "pattern overwrite..."},
	{
		Names:    "gofmt goimports gofumpt shfmt",
		Options:  "-w -l -d -r= -i= -local=",
		Operands: "peek...",
		Forms:    []Form{{When: "-w", Operands: "overwrite..."}},
		Traits:   SingleDash,
		Harmless: &gofmtHarmless,
	},
	{
		Names:    "prettier eslint clang-format biome stylelint markdownlint autopep8 yapf",
		Options:  "-w|-i|--write|--fix|--in-place -c|--check --config=",
		Operands: "peek...",
		Forms:    []Form{{When: "-w", Operands: "overwrite..."}},
	},
	{
		Names:    "black isort rustfmt",
		Options:  "--check|--check-only|--diff --config=",
		Operands: "overwrite...",
		Forms:    []Form{{When: "--check", Operands: "peek..."}},
	},
	{
		Names: "ruff",
		Commands: []Program{
			{
				Names:    "format",
				Options:  "--check|--diff --config=",
				Operands: "overwrite...",
				Forms:    []Form{{When: "--check", Operands: "peek..."}},
			},
			{
				Names:    "check",
				Options:  "--fix --config=",
				Operands: "peek...",
				Forms:    []Form{{When: "--fix", Operands: "overwrite..."}},
			},
		},
	},
	{
		Names:    "cc gcc g++ clang clang++ rustc",
		Options:  "-o=write",
		Operands: "peek...",
		Traits:   SingleDash | Versioned,
		Harmless: &reportsVersion,
	},
	{Names: "pandoc", Options: "-o|--output=write", Operands: "unsure..."},
	{
		Names:    "gzip gunzip bzip2 bunzip2 xz unxz lz4 zstd unzstd pigz",
		Options:  "-c|--stdout|--to-stdout -k|--keep -l|--list -t|--test -r|--recursive --suffix= -o=write",
		Operands: "edit...",
		Forms:    []Form{{When: "-r", Operands: "move..."}, {When: "-c -k -l -t", Operands: "read..."}},
		Harmless: &archiveHarmless,
	},
	{
		Names:    "tar|bsdtar",
		Embedded: &tarEmbedded,
		Options: `-c|--create -r|--append -u|--update -x|--extract|--get -t|--list -O|--to-stdout -h|--dereference
			-f|--file=name -C|--directory=name -T|--files-from=read -X|--exclude-from=read --exclude= --exclude-vcs
			--exclude-vcs-ignores --no-recursion --remove-files -I|--use-compress-program=script --to-command=script
			--strip-components= --transform|--xform= --owner= --group= --mode= --mtime= -H|--format=
			-b|--blocking-factor= -N|--newer= --checkpoint-action= -F|--info-script|--new-volume-script=script
			--rsh-command=script --add-file=tree`,
		Operands: "text...",
		Forms:    []Form{{When: "--remove-files", Operands: "move..."}, {When: "-c -r -u", Operands: "tree..."}},
		Traits:   Abbreviates | Bundled,
		Handler:  HandleTar,
		Harmless: &archiveHarmless,
	},
	{
		Names: "zip",
		Options: `-r|-R|--recurse-paths -m|--move -x|--exclude -i|--include -P|--password=+secret -b= -n= -t=
			-TT|--unzip-command=script`,
		Operands: "write read...",
		Forms:    []Form{{When: "-m", Operands: "write move..."}, {When: "-r", Operands: "write tree..."}},
		Handler:  HandleZip,
	},
	{
		Names:    "unzip",
		Options:  "-d=fill -P=+secret -l|-t|-v|-Z|-p|-c",
		Operands: "read text...",
		Handler:  HandleUnzip,
		Harmless: &archiveHarmless,
	},
	{
		Names:   "7z|7za|7zz",
		Options: "-o=fill -p=?+secret -x=?",
		Commands: []Program{
			{Names: "a u", Options: "-p=?+secret -x=? -t=? -m=?", Operands: "write tree..."},
			{Names: "x e", Options: "-o=fill -p=?+secret", Operands: "read text..."},
		},
	},
	{
		Names: "iptables|ip6tables",
		Options: `-F|--flush -X|--delete-chain -A|--append= -D|--delete= -I|--insert= -P|--policy= -L|--list
			-t|--table= -j|--jump= -p|--protocol= -s|--source= -d|--destination=`,
		Operands: "text...",
	},
	{
		Names: `mkfs|mke2fs|mkfs.ext2|mkfs.ext3|mkfs.ext4|mkfs.xfs|mkfs.btrfs|mkfs.vfat|mkfs.fat|mkfs.ntfs mkswap
			wipefs blkdiscard`,
		Options:  "-t|--type= -L=",
		Operands: "write...",
	},
}

const compareOptions = `-r|--recursive -q|--brief -N|--new-file|--unidirectional-new-file --no-dereference
	-x|--exclude= -X|--exclude-from=read -I|--ignore-matching-lines= -U|--unified=? -C= -W|--width= -L|--label= -F=
	--color=? --from-file=read --to-file=read`

const grepOptions = `-r|--recursive -R|--dereference-recursive -e|--regexp=pattern -f|--file=read
	-l|--files-with-matches -L|--files-without-match -c|--count -q|--quiet|--silent -m|--max-count=
	-A|--after-context= -B|--before-context= -C|--context= -d|--directories= -D|--devices= --include= --exclude=
	--exclude-dir= --exclude-from=read --label= --binary-files= -v|--invert-match -i|--ignore-case
	-E|--extended-regexp --color|--colour=? --group-separator=`

const agOptions = `-A= -B= -C=? -m|--max-count= -G|--file-search-regex= --ignore|--ignore-dir= --hidden
	-u|--unrestricted -U|--skip-vcs-ignores -l|--files-with-matches -L|--files-without-matches -c|--count`
