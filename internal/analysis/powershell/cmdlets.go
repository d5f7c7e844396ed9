package powershell

// cmdlet is a built-in command, described by the POSIX command that does the same to files.
type cmdlet struct {
	// names are in lower case: the cmdlet's own, and then its aliases.
	names string
	// positional are the parameters that need no name, in order. The first may come through a pipe.
	positional string
	// named are the other parameters that take a value. Any others are switches.
	named string
	// like is the POSIX command. In it $name represents a parameter's values, which are paths,
	// and %name for values that are text. ?name=word is a word that a switch adds.
	like string
}

const (
	filters = " filter include exclude "
	common  = " erroraction errorvariable warningaction warningvariable informationaction outvariable ea ev encoding "
)

// The commands for writing a file: one that replaces its content, and one that keeps it.
const (
	replaces = "truncate -s0 -- $path"
	keeps    = "touch -- $path"
)

// opensNoFile are cmdlets whose arguments are text. Any other unknown one is presumed to read them.
const opensNoFile = `test-path split-path get-acl get-itemproperty get-itempropertyvalue gp get-help read-host
	write-error write-warning write-verbose write-information write-debug write-progress
	where-object where ? select-object select group-object measure-object compare-object foreach-object %
	format-table ft format-list fl out-string convertto-json convertfrom-json`

var cmdlets = []cmdlet{
	{
		names:      "get-content gc cat type import-csv ipcsv import-clixml format-hex fhx get-filehash",
		positional: "path",
		named:      "totalcount head first tail last readcount delimiter algorithm" + filters,
		like:       "cat -- $path",
	},
	{names: "select-string sls", positional: "pattern path", named: "context" + filters, like: "grep -e x -- $path"},
	{names: "set-content sc clear-content clc set-item si", positional: "path value", named: filters, like: replaces},
	{names: "add-content ac", positional: "path value", named: filters, like: keeps},
	{
		names:      "out-file tee-object tee export-csv epcsv export-clixml",
		positional: "path",
		named:      "inputobject width variable",
		like:       replaces,
	},
	{
		names:      "new-item ni mkdir md",
		positional: "path",
		named:      "name itemtype type value target",
		like:       keeps,
	},
	{
		names:      "remove-item ri rm rmdir del erase rd",
		positional: "path",
		named:      filters,
		like:       "rm ?recurse=-r -- $path",
	},
	{
		names:      "copy-item cpi cp copy",
		positional: "path destination",
		named:      filters,
		like:       "cp ?recurse=-r -- $path $destination",
	},
	{names: "move-item mi mv move", positional: "path destination", named: filters, like: "mv -- $path $destination"},
	{names: "rename-item rni ren", positional: "path newname", like: "mv -T -- $path $newname"},
	{
		names:      "compress-archive",
		positional: "path destinationpath",
		named:      "compressionlevel",
		like:       "zip -r $destinationpath $path",
	},
	{names: "expand-archive", positional: "path destinationpath", like: "unzip $path -d $destinationpath"},
	{names: "get-childitem gci ls dir", positional: "path filter", named: "depth include exclude", like: "find $path"},
	{names: "set-location sl cd chdir", positional: "path", like: "cd $path"},
	{names: "push-location pushd", positional: "path", like: "pushd $path"},
	{names: "pop-location popd", like: "popd"},
	{names: "get-location gl pwd", like: "pwd"},
	{
		names:      "invoke-webrequest iwr invoke-restmethod irm",
		positional: "uri",
		named:      "outfile infile method body headers contenttype timeoutsec",
		like:       "curl ?outfile=-o $outfile ?infile=-T $infile -- %uri",
	},
	{
		names:      "start-process saps start",
		positional: "path argumentlist",
		named:      "workingdirectory verb windowstyle",
		like:       "env %path %argumentlist",
	},
	{names: "invoke-expression iex", positional: "command", like: "pwsh -c %command"},
	{
		names:      "write-output echo write write-host",
		positional: "inputobject",
		named:      "foregroundcolor",
		like:       "echo %inputobject",
	},
	{names: "get-item gi resolve-path rvpa convert-path cvpa", positional: "path", named: filters, like: "echo $path"},
	{names: "join-path", positional: "path childpath", like: "echo $path"},
	{names: "get-command gcm", positional: "name", named: "commandtype", like: "echo %name"},
	{names: "sort-object", named: "property", like: "cat"},
	{
		names:      "test-netconnection tnc test-connection resolve-dnsname",
		positional: "computername",
		named:      "port count",
		like:       "nc %computername 1",
	},
	{names: opensNoFile, like: "seq"},

	{
		names: `[io.file]::readalltext [io.file]::readalllines [io.file]::readallbytes [io.file]::readlines
			[io.file]::openread [io.file]::opentext [io.streamreader]::new`,
		positional: "path value",
		like:       "cat -- $path",
	},
	{
		names:      "[io.file]::writealltext [io.file]::writealllines [io.file]::writeallbytes [io.file]::create",
		positional: "path value",
		like:       replaces,
	},
	{
		names:      "[io.file]::appendalltext [io.file]::openwrite [io.streamwriter]::new",
		positional: "path value",
		like:       keeps,
	},
	{names: "[io.file]::delete [io.directory]::delete", positional: "path value", like: "rm -r -- $path"},
	{names: "[io.file]::copy", positional: "path destination value", like: "cp -- $path $destination"},
	{
		names:      "[io.file]::move [io.directory]::move",
		positional: "path destination value",
		like:       "mv -- $path $destination",
	},
}
