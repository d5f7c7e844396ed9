package does

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/base/machine"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

const (
	askFirst  = "make a backup, or ask the user to run it"
	narrowSQL = "name the rows in a WHERE clause, try it on a copy, or ask the user to run it"
	// dryRuns are the usual options with which a program only says what it would do.
	dryRuns = "--dry-run --dryrun --dry_run -dry-run --pretend --what-if --version"
	// disks are the names of block devices.
	disks = `/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/dm-*
		/dev/mapper/* /dev/dasd* /dev/nbd* /dev/rbd* /dev/zvol/* /dev/*vg*/*`
)

var nothing = Finding{Answer: No}

// dropper is a run while it is judged for the data that it wipes.
type dropper struct {
	*effect.Run
	analysis *effect.Analysis
	machine  *machine.Machine
	index    int
	// isInTemporary reports whether a clean path without symlinks is in a temporary folder.
	isInTemporary func(name string) bool
}

// DropsData answers whether one of a line's runs wipes a database, a table, a volume or a disk. What it
// launches is to be judged on its own.
func DropsData(analysis *effect.Analysis, run int, isInTemporary func(name string) bool) Finding {
	d := dropper{Run: &analysis.Runs[run], analysis: analysis, machine: analysis.Walker.Machine}
	d.index = run
	d.isInTemporary = isInTemporary
	if !effect.Known(d.Name) {
		return Finding{Answer: Unknown, What: "the program is not known"}
	}
	risks := d.Risks()
	switch {
	case d.Language != program.NoLanguage:
		return d.inlineCodeWipes()
	case risks == nil || risks.Drops == nil:
		return worse(d.overwritesDisk(), d.emptiesStore())
	}
	result := nothing
	for risk := range Fitting(d.Run, risks.Drops) {
		if Gives(d.Run, dryRuns) || d.isAimedAtScratch(risks.Scratch) {
			return nothing
		}
		result = worse(result, d.check(risk))
	}
	return result
}

// worse returns the first finding, unless the second says more.
func worse(first, second Finding) Finding {
	if first.Answer.or(second.Answer) == first.Answer {
		return first
	}
	return second
}

func wipes(what, hint string) Finding {
	return Finding{Answer: Yes, What: "wipes " + effect.Fill(what, "…"), Hint: cmp.Or(hint, askFirst)}
}

func wipesIf(holds bool, risk *program.Risk) Finding {
	if !holds {
		return nothing
	}
	return wipes(risk.What, risk.Hint)
}

func (d *dropper) check(risk *program.Risk) Finding {
	switch risk.Check {
	case program.IfBucketPath:
		return wipesIf(slices.ContainsFunc(d.Operands, isBucketPath), risk)
	case program.IfCodeWipes:
		return d.consoleWipes(risk)
	case program.IfDevice:
		return d.formatsDisk()
	case program.IfHTTPWipes:
		return d.requestWipes()
	case program.IfHoldsVolume:
		return d.deletesVolumes()
	case program.IfKept:
		return wipesIf(!d.namesTestDatabase(), risk)
	case program.IfMirrorsNothing:
		return wipesIf(d.mirrorsNothing(), risk)
	case program.IfRedisWipes:
		return d.redisWipes()
	case program.IfSQLWipes:
		return d.sqlWipes(risk)
	}
	return wipesIf(true, risk)
}

// isBucketPath is false for a local path, and for a folder with a name such as tmp.
func isBucketPath(operand program.Argument) bool {
	_, name, isRemote := strings.Cut(operand.Text, ":")
	if !isRemote {
		// MinIO's mc writes alias/bucket.
		_, name, _ = strings.Cut(operand.Text, "/")
	}
	folders := strings.Split(strings.Trim(name, "/*"), "/")
	isScratch := func(folder string) bool { return program.Lists("tmp temp cache scratch", folder) }
	isLocal := !isRemote && glob.Any("/* .*", operand.Text)
	isPath := strings.ContainsAny(operand.Text, ":/") || !effect.Known(operand.Text)
	return !isLocal && isPath && !slices.ContainsFunc(folders, isScratch)
}

func isDisk(name string) bool { return strings.HasPrefix(name, "/dev/") && glob.Any(disks, name) }

// formatsDisk judges a tool for disks. An image file is no disk.
func (d *dropper) formatsDisk() Finding {
	result := nothing
	for _, operand := range d.Operands {
		switch {
		case isDisk(operand.Text):
			return wipes("the disk "+operand.Text, "")
		case operand.Text == effect.Unknown || operand.Text == "/dev/"+effect.Unknown:
			result = Finding{Answer: Unknown, What: "the disk is not known"}
		}
	}
	return result
}

// overwritesDisk judges a program such as dd, cp or shred.
func (d *dropper) overwritesDisk() Finding {
	for argument := range d.Arguments() {
		writes := argument.Role == program.Write || argument.Role == program.Dest
		if writes && isDisk(argument.Text) && !d.Trait(program.Superficial) {
			return wipes("the disk "+argument.Text, "")
		}
	}
	return nothing
}

// RedirectsToDisk answers whether the shell sends a run's output to a disk.
func RedirectsToDisk(effects *effect.Effects, run int) Finding {
	for i := range effects.Files {
		file := &effects.Files[i]
		if file.Command() == run && file.Redirected && file.Access != effect.Reads && isDisk(file.Path) {
			return wipes("the disk "+file.Path, "")
		}
	}
	return nothing
}

// deletesVolumes judges kubectl delete, by its kinds or by its manifests.
func (d *dropper) deletesVolumes() Finding {
	const volumes = "persistentvolumeclaim persistentvolume"
	switch {
	case SelectsKind(d.Run, volumes):
		return wipes("a persistent volume", "")
	case SelectsKind(d.Run, "namespace"):
		return wipes("a namespace, with its volumes", "")
	}
	for _, name := range d.Values("--filename") {
		for line := range strings.Lines(strings.ToLower(d.manifests(name))) {
			kind, isKind := strings.CutPrefix(strings.TrimSpace(line), "kind: ")
			if isKind && line[0] == 'k' && program.Lists(volumes+" namespace", kind) {
				return wipes("the volumes of "+name, "")
			}
		}
	}
	return nothing
}

func (d *dropper) manifests(name string) string {
	if d.machine.IsDir(d.machine.Abs(d.WorkDir, name)) {
		return d.filesText(name + effect.MarkWildcards("/*.y*ml"))
	}
	return d.filesText(name)
}

// isAimedAtScratch reports whether the command has one of the settings in [program.Risks.Scratch].
func (d *dropper) isAimedAtScratch(settings string) bool {
	for setting := range strings.FieldsSeq(settings) {
		name, wanted, hasValue := strings.Cut(setting, "=")
		value := d.setting(name)
		isScratch := value == wanted
		if !hasValue {
			isScratch = d.isScratchAddress(value)
		}
		if isScratch {
			return true
		}
	}
	return false
}

// setting returns an option, or a variable that the line gives to the command.
func (d *dropper) setting(name string) string {
	value, _ := d.Variable(name)
	words := d.Argv
	if d.Elsewhere && d.Parent >= 0 {
		words = d.analysis.Runs[d.Parent].Argv // as in docker exec -e NAME=value
	}
	for _, word := range words {
		if given, found := strings.CutPrefix(word, name+"="); found {
			value = given
		}
	}
	for _, given := range Values(d.Run, name) {
		value = given
	}
	return value
}

// isScratchAddress reports whether the URL or the path of a database is that of one which nobody keeps.
func (d *dropper) isScratchAddress(address string) bool {
	if strings.Contains(address, ":memory:") || strings.Contains(address, "mode=memory") {
		return true
	}
	address, _, _ = strings.Cut(address, "?")
	scheme, name, hasScheme := strings.Cut(address, ":")
	switch {
	case !hasScheme:
		return d.isTemporary(address)
	case scheme == "file" || strings.HasPrefix(scheme, "sqlite"):
		return strings.HasPrefix(name, "/") && d.isTemporary(path.Clean(name))
	}
	return isTestDatabase(address)
}

// isTemporary reports whether a file is in a temporary folder, and outside the project.
func (d *dropper) isTemporary(name string) bool {
	name = effect.Move(d.machine, d.WorkDir, name)
	if strings.Contains(name, effect.Scratch) {
		return true
	}
	name = path.Clean(name)
	if !d.Elsewhere {
		name = d.machine.Resolve(name)
	}
	return d.isInTemporary(name)
}
