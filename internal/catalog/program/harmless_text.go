package program

// The harmless uses of the shell's own commands, of wrappers, and of the text tools.

// digitOptions spell a count such as -20.
const digitOptions = "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9"

// onlyReads is for a program with no option that writes or runs anything.
var onlyReads = Harmless{ReadOnly: []Use{{}}}

// noHelp is for a program that is never read-only, even with --help.
var noHelp = Harmless{NoHelp: true}

// reportsVersion is for a program of which only the version is known to be harmless.
var reportsVersion = Harmless{
	DryRuns: []Use{
		{For: "node ruby perl php", Commands: ".", Needs: "-v", Only: "-v", AlsoReadOnly: true},
		{For: "rustc", Commands: ".", Needs: "-V", Only: "-V", AlsoReadOnly: true},
		{For: "java javac", Commands: ".", Needs: "-version", Only: "-version", AlsoReadOnly: true},
	},
}

var (
	testHarmless   = Harmless{ReadOnly: []Use{{Check: CheckSubscripts}}}
	echoHarmless   = Harmless{ReadOnly: []Use{{Check: CheckPrinted}}}
	printfHarmless = Harmless{
		ReadOnly: []Use{{Except: "*%n*", Check: CheckPrinted}},
		Unless:   "-v", // It sets a variable, and evaluates the index in its name.
	}
)

var shellStateHarmless = Harmless{
	ReadOnly: []Use{
		{For: "break caller continue dirs exit getopts help popd return shift times wait", Check: CheckSubscripts},
		{For: "jobs", Unless: "-x"},
		{For: "ulimit umask", Commands: "."},
		// Without an option, set prints every variable. With -x the shell prints the values that commands get.
		{For: "set", Except: "xtrace */xtrace", Needs: "-e -u -o -f", Only: "-e -u -o -f -E"},
		{For: "set", Commands: "+e|+u|+x|+o"},
		{For: "shopt"},
		// With a name alone, these may print its value.
		{For: "declare local readonly", Commands: "*=*", Only: "-a -A -r -x", Check: CheckSubscripts},
		{For: "export unset", Commands: "*", Check: CheckSubscripts},
	},
	Unless: "-p",
}

var systemHarmless = Harmless{
	ReadOnly: []Use{
		{
			For: `apropos cal clear expr factor free getconf groups id locale logname nproc pgrep pidof seq tput tr
				tty uname uptime whatis whereis who whoami yes`,
		},
		{For: "getent", Except: "shadow|gshadow"},
		{For: "hostname", Commands: ".", Only: "-s -f -d -i -I -A --short --fqdn --domain --all-ip-addresses"},
		{For: "printenv", Commands: "*", Check: CheckNames},
	},
}

// The option e of the BSD kind, and -E, print the environment of each process.
var psHarmless = Harmless{ReadOnly: []Use{{Except: "*e* */*e* */*/*e*", Unless: "-E"}}}

var dateHarmless = Harmless{
	// An operand without a plus sign sets the clock.
	ReadOnly: []Use{{Commands: ". +*/.", Only: "-d -r -I -u -R -v -j --rfc-3339"}},
}

var (
	manHarmless  = Harmless{ReadOnly: []Use{{Only: "-k -f -w -a"}}, Variables: "MANOPT MANROFFOPT"}
	fileHarmless = Harmless{ReadOnly: []Use{{Unless: "-C --compile"}}}
	treeHarmless = Harmless{ReadOnly: []Use{{Unless: "-o -R"}}}
	sortHarmless = Harmless{ReadOnly: []Use{{Unless: "-o --output --compress-program"}}}
	lessHarmless = Harmless{
		// An operand such as +!cmd is a command of the pager.
		ReadOnly: []Use{{Only: "-N -R -r -S -F -X -i -I -n -M -x +G +F"}},
	}
	batHarmless = Harmless{ReadOnly: []Use{{Except: "cache", Unless: "--pager --generate-config-file"}}}
	// The second operand is written.
	oneInputHarmless = Harmless{
		ReadOnly: []Use{{Commands: ". */.", InOrder: true}},
		Local: []Use{
			{For: "uniq", Commands: ". */.", Only: "-c -d -u -i -f -s -w --count --repeated --unique", InOrder: true},
			{For: "xxd", Commands: ". */.", Only: "-c -g -l -s -p -u -b", InOrder: true},
		},
	}
	outputOptionHarmless = Harmless{ReadOnly: []Use{{Unless: "-o --output"}}}
	diffHarmless         = Harmless{ReadOnly: []Use{{For: "diff"}, {Unless: "-o --output --diff-program"}}}
	// The options of ugrep are among these.
	grepHarmless = Harmless{
		ReadOnly: []Use{{}},
		Local: []Use{
			{
				Only: digitOptions + ` -r -e -l -L -c -q -m -A -B -C -v -i -E -F -G -P -w -x -o -s -b -H -h -n -a -I
					--include --exclude --exclude-dir --color --fixed-strings --perl-regexp --word-regexp
					--line-regexp --only-matching --no-messages --with-filename --no-filename --line-number --text
					--no-group-separator --line-buffered`,
			},
		},
		Unless: "--filter --pager --view --query --save-config --config",
	}
	rgHarmless = Harmless{
		ReadOnly: []Use{{Unless: "--pre --hostname-bin"}},
		Local: []Use{
			{
				Only: `-e -g -t -T -l -c -q -m -A -B -C -d -r -M -i -s -S -F -w -x -v -n -N -o -H -I -U -P --files
					--count-matches --files-without-match --color --sort --sortr --ignore-case --smart-case
					--case-sensitive --fixed-strings --word-regexp --invert-match --line-number --no-line-number
					--only-matching --with-filename --no-filename --heading --no-heading --multiline
					--multiline-dotall --pcre2 --trim --vimgrep --no-messages --stats --json`,
			},
		},
		Variables: "RIPGREP_CONFIG_PATH",
	}
	agHarmless = Harmless{ReadOnly: []Use{{Unless: "--pager --output --ackrc"}}, Variables: "ACKRC ACK_*"}
	// These only print their files, apart from the few that For leaves out.
	printerHarmless = Harmless{
		ReadOnly: []Use{
			{
				For: `bzcat lz4cat xzcat zcat rev tsort sum cksum b2sum md5 md5sum sha1sum sha224sum sha256sum sha384sum
					sha512sum shellcheck yamllint`,
			},
			{For: "more", Only: "-d -f -s"},
		},
	}
)

var sedHarmless = Harmless{
	ReadOnly: []Use{{Only: "-e -n -E -s -u -z --posix --debug --sandbox", Check: CheckCode}},
	Local:    []Use{{Only: "-e -n -E -s -u -z", InOrder: true, Check: CheckCode}},
}

var awkHarmless = Harmless{
	ReadOnly: []Use{{Only: "-F -v -e --posix", Check: CheckCode}},
	// After the program, an option and its value are the names of two files.
	Local: []Use{{Only: "-F -v", InOrder: true, Check: CheckCode}},
}

var jqHarmless = Harmless{
	ReadOnly: []Use{{Check: CheckFilter}},
	Unless:   "-f --from-file --run-tests",
}

var yqHarmless = Harmless{
	ReadOnly: []Use{
		{Only: "-o -p -I -r -P -e -n -N -C -M -y -Y -c -j --arg --raw-output --prettyPrint", Check: CheckFilter},
	},
}

var findHarmless = Harmless{
	ReadOnly: []Use{
		{For: "find", Unless: "-delete -fprint -fprint0 -fprintf -fls", Check: CheckLaunched},
		{For: "fd", Unless: "--gen-completions", Check: CheckLaunched},
	},
}

var archiveHarmless = Harmless{
	ReadOnly: []Use{
		{For: "tar", Needs: "-t", Only: "-t -f -v -z -j -J --verbose --gzip --zstd --wildcards --exclude"},
		{For: "unzip", Needs: "-l", Only: "-l -q", InOrder: true},
		{For: "gzip gunzip bzip2 bunzip2 xz unxz", Needs: "-c -l -t", Only: "-c -l -t -d -v -q -9", InOrder: true},
	},
	Local:     []Use{{For: "tar", Commands: ".", Needs: "-t", Only: "-t -f -v -z -j -J --verbose --gzip"}},
	Variables: "TAR_OPTIONS UNZIP UNZIPOPT GZIP XZ_*",
}

var gofmtHarmless = Harmless{ReadOnly: []Use{{Only: "-l -d -s -e"}}}

// wrapperHarmless lists every option, since the value of one that is missed would be taken for the command.
var wrapperHarmless = Harmless{
	ReadOnly: []Use{
		{For: "builtin noglob", Only: "--", Check: CheckWrapper},
		{For: "command", Needs: "-v -V"},
		{For: "command", Only: "-p", Check: CheckWrapper},
		{For: "env", Only: "-i -u -C", Check: CheckWrapper},
		{For: "eval", Only: "--", Check: CheckWrapper},
		{For: "nice", Only: "-n", Check: CheckWrapper},
		{For: "sh ash bash dash ksh zsh", Needs: "-c", Only: "-c -e -u -o -l --norc --noprofile", Check: CheckWrapper},
		{For: "stdbuf", Only: "-i -o -e", Check: CheckWrapper},
		{For: "time", Only: "-p -v -f", Check: CheckWrapper},
		{For: "timeout", Only: "-k -s -v --foreground --preserve-status", Check: CheckWrapper},
		{For: "watch", Only: "-n -d -t -x", Check: CheckWrapper},
		{For: "xargs", Only: "-0 -r -a -d -E -I -i -L -l -n -P -s -t -x", Check: CheckWrapper},
		{For: "xargs", Only: "-0 -r -d -L -n"}, // Without a command it runs echo.
	},
	Local: []Use{{For: "command", Needs: "-v -V", Only: "-v -V"}},
}

var curlHarmless = Harmless{
	ReadOnly: []Use{
		{
			Only: `-s -S -L -f -k -I -i -H -A -u -m -r -w -X -o -4 -6 -N --url --compressed --connect-timeout --retry
				--retry-delay --max-redirs --fail-with-body --http1.1 --http2 --cacert`,
			// %output{…} writes a file.
			Values: `-X=get|head -o=/dev/null -w=%{http_code}|%{http_code}\n|\n%{http_code}|\n%{http_code}\n
				-w=%{time_total}|%{time_total}\n`,
			Check: CheckURLs,
		},
	},
	Variables: "CURL_HOME",
}

var lookupHarmless = Harmless{ReadOnly: []Use{{For: "dig host nslookup ping traceroute whois"}}}

var rsyncHarmless = Harmless{
	// These write even in a dry run, or reach only the other side.
	DryRuns: []Use{{Needs: "-n", Unless: "--log-file --write-batch --only-write-batch -M --remote-option"}},
}

var patchHarmless = Harmless{DryRuns: []Use{{Needs: "--dry-run", Unless: "-o --output"}}}

var systemctlHarmless = Harmless{
	ReadOnly: []Use{{Commands: ". status|is-active|is-enabled|is-failed|is-system-running|cat|show|list-*"}},
}
