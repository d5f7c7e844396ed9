package program

// network holds the programs whose work is to reach a host.
var network = []Program{
	{
		Names:    "curl",
		Embedded: &usesProxy,
		Options: `--url=url -x|--proxy=url -o|--output=write -O|--remote-name|--remote-name-all
			--output-dir=name -D|--dump-header=write -c|--cookie-jar=write --trace=write --trace-ascii=write
			--stderr=write -T|--upload-file=read -K|--config=read -d|--data|--data-ascii=upload
			--data-binary=upload --data-urlencode=upload --json=upload -F|--form=upload --data-raw=
			--form-string= -X|--request=
			-H|--header=upload+header --proxy-header=upload+header -u|--user=+login -U|--proxy-user=+login
			-A|--user-agent= -e|--referer= -b|--cookie=+pair -E|--cert=+pair --key= --cacert= --capath= --netrc-file=
			-w|--write-out=upload -m|--max-time= -r|--range= -C|--continue-at= -z|--time-cond= -y|--speed-time=
			-Y|--speed-limit= -Q|--quote= --connect-timeout= --retry= --retry-delay= --retry-max-time= --max-redirs=
			--max-filesize= --limit-rate= --resolve= --connect-to=tunnel --interface= --noproxy= --unix-socket=
			--proto=
			--proto-redir= --oauth2-bearer=+secret --pass=+secret --proxy-pass=+secret --tlspassword=+secret
			--proxy-tlspassword=+secret --aws-sigv4= --url-query=upload --request-target= -s|--silent
			-S|--show-error -L|--location -f|--fail -k|--insecure -I|--head -i|--include -v|--verbose
			-G|--get -h|--help=? -g|--globoff --preproxy=url --socks4=url --socks4a=url --socks5=url
			--socks5-hostname=url --doh-url=url --variable=upload --etag-save=write --libcurl=write`,
		Operands: "url...",
		Handler:  HandleCurl,
		Harmless: &curlHarmless,
		Traits:   Abbreviates | Downloads,
	},
	{
		Names:    "wget",
		Embedded: &wgetEmbedded,
		Options: `-O|--output-document=write -o|--output-file=write -a|--append-output=write
			-P|--directory-prefix=fill -i|--input-file=read --post-file=read --body-file=read --post-data=
			--body-data= --method= --header=+header -U|--user-agent= --referer= --user= --password=+secret
			--http-user= --http-password=+secret --ftp-password=+secret --proxy-password=+secret -e|--execute=
			-t|--tries= -T|--timeout= -w|--wait= -l|--level= -A|--accept= -R|--reject= -D|--domains=
			--exclude-domains= -I|--include-directories= -X|--exclude-directories= -B|--base= -Q|--quota= -n=
			--limit-rate= --load-cookies= --save-cookies=write --ca-certificate= --certificate= --private-key=
			-q|--quiet -r|--recursive --spider --use-askpass=script`,
		Operands: "url...",
		Handler:  HandleWget,
		Traits:   Abbreviates | Downloads,
	},
	{
		Names:    "http|https xh|xhs curlie",
		Embedded: &usesProxy,
		Options: `-o|--output=write -a|--auth=+secret -A|--auth-type= -p|--print= --session= --timeout= --verify=
			--proxy=`,
		Operands: "url upload+header...",
		Traits:   Downloads | Persistent,
		Commands: []Program{
			{
				Names:    "GET|get POST|post PUT|put PATCH|patch DELETE|delete HEAD|head OPTIONS|options",
				Operands: "url upload+header...",
			},
		},
	},
	{
		Names: "aria2c axel",
		Options: `-o|--out|--output=write -d|--dir=fill -i|--input-file=read -x= -s= -n= --header=+header
			--http-passwd=+secret --ftp-passwd=+secret`,
		Operands: "url...",
	},
	{
		Names:    "elinks links lynx w3m websocat wscat yt-dlp youtube-dl grpcurl",
		Options:  "-o|--output=write -d= -H=+header -f=",
		Operands: "url...",
		Traits:   Downloads | SingleDash,
	},
	{
		Names:    "nc|ncat|netcat",
		Options:  "-p= -s= -w= -i= -q= -x= -X= -e|--exec=script -c|--sh-exec=script",
		Operands: "host text...",
		Traits:   Downloads,
	},
	{Names: "socat", Options: "-u -U", Operands: "text...", Traits: SingleDash | Downloads, Handler: HandleSocat},
	{Names: "ftp lftp telnet", Options: "-u=+login -e= -c= -p=", Operands: "url text..."},
	{
		Names:    "ssh",
		Options:  sshOptions,
		Operands: "host words",
		Traits:   Elsewhere,
		Handler:  HandleLogin,
		Embedded: &sshEmbedded,
	},
	{Names: "mosh autossh", Options: sshOptions, Operands: "host words", Traits: Elsewhere, Embedded: &sshEmbedded},
	{
		Names:    "sftp",
		Options:  "-b=read -c= -F= -i= -J=host -o= -P= -S=script",
		Operands: "host text...",
		Embedded: &sshEmbedded,
	},
	{
		Names:    "scp",
		Embedded: &sshEmbedded,
		Options:  "-r -c= -F= -i= -J=host -l= -o= -P= -S=script",
		Operands: "read... dest",
		Forms:    []Form{{When: "-r", Operands: "tree... dest"}},
		Traits:   RemoteFiles,
		Handler:  HandleScp,
	},
	{
		Names:    "rsync",
		Embedded: &rsyncEmbedded,
		Options: `-r|--recursive -a|--archive -n|--dry-run --list-only -L|--copy-links --exclude= --include=
			-f|--filter= --exclude-from=read --include-from=read --files-from=read -e|--rsh=script --rsync-path=
			--remove-source-files --chmod= --chown= --port= --timeout= --bwlimit=
			--delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded
			--backup-dir= --link-dest= --log-file=write --password-file= --max-size= --min-size= -T|--temp-dir=
			-B|--block-size= --info= --suffix= -v|--verbose -z|--compress -h|--human-readable -P --progress
			-i|--itemize-changes -c|--checksum -u|--update --stats`,
		Operands: "read... dest",
		Forms: []Form{
			{When: "-n --list-only", Operands: "name..."},
			{When: "--remove-source-files", Operands: "move... dest"},
			{When: "-r -a", Operands: "tree... dest"},
		},
		Traits:   RemoteFiles,
		Handler:  HandleRsync,
		Harmless: &rsyncHarmless,
	},
	{
		Names:   "rclone",
		Options: "--exclude= --include= --config=",
		Traits:  RemoteFiles | Persistent,
		Handler: HandleCloudCopy,
		Commands: []Program{
			{Names: "copy copyto sync", Operands: "tree... dest"},
			{Names: "move moveto", Operands: "move... dest"},
			{Names: "cat", Operands: "tree..."},
		},
	},
	{Names: "dig host mtr nslookup ping|ping6 traceroute whois", Operands: "text...", Harmless: &lookupHarmless},
}

const sshOptions = `-B= -b= -c= -D= -E=write -e= -F= -I= -i= -J=host -L=tunnel -l= -m= -O= -o= -P= -p= -Q= -R=tunnel
	-S= -W=tunnel -w=`
