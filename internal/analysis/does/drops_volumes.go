package does

import (
	"path"
	"slices"
	"strings"

	"github.com/guardrail/guardrail/internal/analysis/effect"
	"github.com/guardrail/guardrail/internal/base/glob"
	"github.com/guardrail/guardrail/internal/catalog/program"
)

const (
	// dataFolders are where database servers keep their data.
	dataFolders = `/var/lib/postgresql /var/lib/postgresql/data /var/lib/postgresql/data/pgdata
		/var/lib/postgresql/*/main /var/lib/pgsql /var/lib/pgsql/data /var/lib/mysql /var/lib/mongodb /data/db
		/var/lib/redis /var/lib/clickhouse /var/lib/cassandra /var/lib/elasticsearch /usr/share/elasticsearch/data
		/var/lib/docker/volumes`
	// scratchVolumes are the names of volumes whose content is made again.
	scratchVolumes = "*cache* *node_modules* *tmp* *temp *scratch* *build* *venv*"
)

// emptiesStore judges a removal in a container or on another machine, where no disk can be looked at.
func (d *dropper) emptiesStore() Finding {
	if !d.Elsewhere {
		return nothing
	}
	for _, operand := range d.Operands {
		if operand.Role != program.Purge {
			continue
		}
		folder := strings.TrimSuffix(path.Clean(effect.Move(d.machine, d.WorkDir, operand.Text)), "/*")
		if glob.Any(dataFolders, folder) {
			return wipes("the data in "+folder, "")
		}
		if volume := d.volumeAt(folder); volume != "" && !glob.Any(scratchVolumes, volume) {
			return wipes("the volume "+volume, "")
		}
	}
	return nothing
}

// volumeAt returns the named volume that the command's container can write at a folder, or "".
func (d *dropper) volumeAt(folder string) string {
	for parent := d.Parent; parent >= 0; parent = d.analysis.Runs[parent].Parent {
		for _, mount := range d.analysis.Runs[parent].Values("--volume") {
			name, rest, _ := strings.Cut(mount, ":")
			target, flags, _ := strings.Cut(rest, ":")
			isNamed := effect.Known(name) && !strings.Contains(name, "/") && !strings.HasPrefix(name, ".")
			if isNamed && path.Clean(target) == folder && !slices.Contains(strings.Split(flags, ","), "ro") {
				return name
			}
		}
	}
	return ""
}

// mirrorsNothing reports whether a command makes a bucket the copy of an empty folder.
func (d *dropper) mirrorsNothing() bool {
	words := d.Positionals()
	if len(words) < 2 || d.Elsewhere || !isBucketPath(program.Argument{Text: words[len(words)-1]}) {
		return false
	}
	source := effect.Move(d.machine, d.WorkDir, words[len(words)-2])
	earlier := d.analysis.Runs[:d.index]
	mayFill := func(run effect.Run) bool { return !program.Lists("cd mkdir", run.Name) }
	isMade := slices.ContainsFunc(d.analysis.Files, func(file effect.File) bool {
		return file.Command() < d.index && file.Access == effect.Writes && path.Clean(file.Path) == path.Clean(source)
	})
	isFolder := d.machine.IsDir(source) || isMade
	isRemote := strings.Contains(words[len(words)-1], ":")
	return isRemote && isFolder && len(d.machine.List(source)) == 0 && !slices.ContainsFunc(earlier, mayFill)
}
