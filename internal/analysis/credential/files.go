// Package credential says which files and variables hold credentials, and finds their values.
// Package redact masks whatever may be one. This package is stricter, since a false alarm stops work.
package credential

import (
	"path"
	"strings"

	"github.com/guardrail/guardrail/internal/base/glob"
)

// Kind is what the name of a file says about credentials in it. It sets how much proof its content must give.
type Kind uint8

// The kinds of file, from the least likely to hold any.
const (
	// None is source code, prose, a template or a fixture. It is not read.
	None Kind = iota
	// Data counts by private keys, and by tokens that their issuers have marked.
	Data
	// Settings also counts by values that look generated, under the name of a secret.
	Settings
	// Store counts by any value under such a name, unless it is a placeholder.
	Store
)

const (
	storeNames = `.env .env.* .env-* .env_* *.env .envrc .dev.vars* .flaskenv .netrc _netrc .npmrc .pypirc .pgpass
		.my.cnf .git-credentials .vault-token .credentials.json credentials.toml credentials.tfrc.json .terraformrc
		.s3cfg .boto .htpasswd kubeconfig *.kubeconfig id_rsa id_dsa id_ecdsa id_ed25519 id_*_sk *.key *key.pem *.p8
		*.ppk *.p12 *.pfx *.tfstate *.tfstate.backup .secrets secrets.json secrets.y*ml secrets.toml credentials.json
		.vault_pass*`
	storePaths = `*/.ssh */.ssh/* */.gnupg */.gnupg/* */.aws */.aws/credentials */.aws/sso* */.aws/cli/cache*
		*/.azure */.azure/* */.config/gcloud */.config/gcloud/* */.kube */.kube/config* */.docker */.docker/config.json
		*/.config/gh */.config/gh/hosts.yml */.config/glab-cli* */.gem/credentials */.cargo/credentials
		*/.codex/auth.json */.gemini/oauth_creds.json */etc/shadow */etc/gshadow */etc/ssh/ssh_host_*_key
		/proc/*/environ */run/secrets */run/secrets/*`
	harmlessNames = `*.example *.sample *.template *.dist *.tmpl *.tpl *.example.* *.sample.* *.template.* *-example
		*.pub example.env sample.env known_hosts* authorized_keys`

	settingsNames = `.* *secret* *cred* *token* *passw* *key* *auth* *account* *adminsdk* *config* *settings* *.local.*
		*.pem *.tfvars* *.properties *.conf *.cnf *.ini *.cfg env env.* database.y*ml application*.y*ml values*.y*ml
		mcp*.json wrangler.* *_history`
	settingsPaths = "*/.config/* */secrets/* */.secrets/* */.m2/* */etc/*"
	dataNames     = "*.json *.jsonc *.yaml *.yml *.toml *.xml *.txt *.bak *.plist"

	codeExtensions = `go rs c h cc cpp hpp java kt swift cs py rb js jsx mjs cjs ts tsx vue svelte css scss html md
		mdx rst sh sql lock sum mod proto ex exs php tf log jsonl snap`
	// settingsInCode are the files of source code that a deployment fills in.
	settingsInCode = "wp-config.php local_settings.py secrets.py secrets.sh env.sh"
	manifestNames  = `package.json *-lock.* tsconfig*.json composer.json pyproject.toml cargo.toml pom.xml makefile
		dockerfile justfile gemfile readme license changelog .gitignore .dockerignore openapi* swagger* *.schema.json`
	fixtureFolders = "*/testdata/* */fixtures/* */__fixtures__/* */node_modules/* */site-packages/* */pkg/mod/*"
)

func normal(name string) string {
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// IsStore reports whether a file or a folder of this name is meant to hold credentials.
func IsStore(name string) bool {
	name = normal(name)
	base := path.Base(name)
	if glob.Any(harmlessNames, base) || strings.HasSuffix(name, "/.ssh/config") {
		return false
	}
	return glob.Any(storeNames, base) || glob.Any(storePaths, name)
}

// KindOf returns the kind of a file by its path.
func KindOf(name string) Kind {
	// Most files that are read are source code, and so that test comes first.
	extension := strings.TrimPrefix(path.Ext(name), ".")
	if extension != "" && glob.Any(codeExtensions, extension) {
		if glob.Any(settingsInCode, path.Base(name)) {
			return Settings
		}
		return None
	}
	name = normal(name)
	base := path.Base(name)
	switch {
	case glob.Any(manifestNames, base), glob.Any(harmlessNames, base), glob.Any(fixtureFolders, name):
		return None
	case IsStore(name):
		return Store
	case glob.Any(settingsNames, base), glob.Any(settingsPaths, name):
		return Settings
	case extension == "" || glob.Any(dataNames, base):
		return Data
	}
	return None
}
