package loss

import (
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
)

// These lists are blank-separated. Those of names hold globs.
const (
	// temporaryFolders hold nothing that has to last. A leading ~ is the home folder.
	temporaryFolders = `/tmp /var/tmp /private/tmp /private/var/tmp /var/folders /private/var/folders /dev /proc /sys
		/run /var/run /var/cache /var/lib/apt/lists /Library/Caches ~/AppData/Local/Temp ~/.cache ~/Library/Caches
		~/Library/Developer/Xcode/DerivedData ~/.npm ~/.pnpm-store ~/.local/share/pnpm/store ~/Library/pnpm/store
		~/.yarn/cache ~/.yarn/berry/cache ~/.bun/install/cache ~/.node-gyp ~/.nvm/.cache ~/go/pkg ~/.cargo/registry
		~/.cargo/git ~/.rustup/downloads ~/.rustup/tmp ~/.m2/repository ~/.gradle/caches ~/.gradle/daemon
		~/.gradle/wrapper ~/.ivy2/cache ~/.nuget/packages ~/.pub-cache ~/.composer/cache ~/.cocoapods/repos ~/.ccache
		~/.conda/pkgs ~/.kube/cache ~/.terraform.d/plugin-cache ~/AppData/Local/npm-cache ~/AppData/Local/go-build`
	// temporaryVariables name more such folders.
	temporaryVariables = "TMPDIR TEMP TMP XDG_CACHE_HOME XDG_RUNTIME_DIR GOCACHE GOMODCACHE"
	// scratchVariables are the names, in lower case, of variables that are taken to hold a temporary path.
	scratchVariables = "*tmp* temp temp_* *_temp tempdir tempfile *cache* *scratch* pidfile pid_file"

	// generatedFolders are made by tools, wherever they are.
	generatedFolders = `node_modules bower_components __pycache__ .venv .tox .nox .eggs *.egg-info .*_cache .*-cache
		.cache .next .nuxt .svelte-kit .turbo .angular .astro .docusaurus .vite .gradle .terraform .dart_tool
		.nyc_output .hypothesis .ipynb_checkpoints htmlcov DerivedData CMakeFiles`
	// generatedSigns are files that mark the folder that they are in as made by a tool.
	generatedSigns = "CACHEDIR.TAG pyvenv.cfg"
	// outputFolders are taken for output where git ignores them, or where the project has no git to ask.
	outputFolders = "dist build _build out target obj coverage tmp temp cache vendor Pods"
	// generatedFiles are made by tools, wherever they are.
	generatedFiles = "*.pyc *.pyo *.o *.class *.tsbuildinfo *.pid .DS_Store Thumbs.db .coverage .eslintcache *-shm"
	// outputFiles are like outputFolders.
	outputFiles = "*.log *.tmp *.out"

	// localFiles hold settings and keys that are kept out of git on purpose.
	localFiles = `.env .env.* *.env .envrc .dev.vars .dev.vars.* *.tfvars master.key secrets.json
		secrets.y*ml secrets.toml credentials.json local.settings.json *.keystore *.jks`
	// databases are files of databases, and of other state that cannot be made again.
	databases = `*.db *.db3 *.db-wal *.sqlite *.sqlite3 *.sqlite-wal *.sqlite3-wal *.duckdb *.rdb *.aof *.mdb *.ibd
		*.tfstate PG_VERSION ibdata1 WiredTiger`
	// scratchFiles are the local files and databases that count only as any other file does.
	scratchFiles = `*.example *.sample *.template test.* test[-_]* *[-_.]test.* tmp* temp.* temp[-_]* scratch*
		*cache*`
)

// isListed reports whether a list of globs has a name.
func isListed(list, name string) bool {
	for pattern := range strings.FieldsSeq(list) {
		if glob.Name(pattern, name) {
			return true
		}
	}
	return false
}

// isLocal reports whether a file counts as work even when it is new or ignored.
func isLocal(name string) bool {
	return (isListed(localFiles, name) || isListed(databases, name)) && !isListed(scratchFiles, name)
}
