package owner

var table = []Owner{
	{
		Programs:    "ssh ssh-add ssh-keygen",
		Reads:       "~/.ssh",
		Keeps:       "known_hosts known_hosts.*",
		TakesByName: true,
	},
	{Programs: "gpg gpg2 gpg-agent gpgconf gpgsm keyboxd dirmngr", Keeps: "~/.gnupg"},
	{Programs: "git-remote-http git-remote-https curl wget", Reads: "~/.netrc"},
	{Programs: "git-credential-store", Keeps: "~/.git-credentials ~/.git-credentials.lock ~/.config/git/credentials"},
	{Programs: "gh", Reads: "~/.config/gh"},
	{Programs: "glab", Reads: "~/.config/glab-cli"},
	{Programs: "codex", Keeps: "~/.codex/auth.json"},

	{Programs: "npm npx", Reads: ".npmrc", Keeps: "package-lock.json* npm-shrinkwrap.json* node_modules"},
	{Programs: "pnpm pnpx", Reads: ".npmrc", Keeps: "pnpm-lock.yaml* node_modules"},
	{Programs: "yarn yarnpkg", Reads: ".npmrc .yarnrc .yarnrc.yml", Keeps: "yarn.lock node_modules"},
	{Programs: "go", Reads: "~/.netrc", Keeps: "go.sum go.work.sum"},
	{Programs: "cargo", Reads: "~/.cargo/credentials ~/.cargo/credentials.toml ~/.netrc", Keeps: "Cargo.lock"},
	{Programs: "gem bundle bundler", Reads: "~/.gem/credentials ~/.bundle/config", Keeps: "Gemfile.lock"},
	{Programs: "composer", Reads: "auth.json", Keeps: "composer.lock"},
	{Programs: "pip", Reads: "~/.netrc pip.conf", IsPython: true},
	{Programs: "twine", Reads: "~/.pypirc ~/.netrc", IsPython: true},
	{Programs: "uv uvx", Reads: "~/.netrc", Keeps: "uv.lock .lock", IsPython: true},
	{Programs: "poetry", Reads: "~/.netrc ~/.config/pypoetry", Keeps: "poetry.lock", IsPython: true},
	{Programs: "pipenv", Reads: "~/.netrc", Keeps: "Pipfile.lock", IsPython: true},
	{Programs: "pdm", Reads: "~/.netrc ~/.pypirc", Keeps: "pdm.lock", IsPython: true},

	{
		Programs: "aws awscli sam eksctl aws-iam-authenticator aws-vault docker-credential-ecr-login",
		Reads:    "~/.aws",
		Keeps:    "~/.aws/sso/cache ~/.aws/cli/cache",
		IsPython: true,
	},
	{Programs: "gcloud gsutil bq docker-credential-gcloud gke-gcloud-auth-plugin", Keeps: "~/.config/gcloud"},
	{Programs: "az azure kubelogin", Keeps: "~/.azure", IsPython: true},
	{
		Programs:    "kubectl helm oc k9s flux kind minikube",
		Reads:       "~/.kube",
		Keeps:       "~/.kube/cache",
		TakesByName: true,
	},
	{Programs: "docker docker-buildx docker-compose podman helm", Reads: "~/.docker", Keeps: "~/.docker/buildx"},
	{
		Programs: "terraform tofu",
		Reads:    "~/.terraform.d ~/.terraformrc ~/.netrc ~/.aws ~/.azure ~/.config/gcloud ~/.kube *.tfvars",
		Keeps:    "*.tfstate *.tfstate.* .terraform.lock.hcl",
	},
	{Programs: "vault", Keeps: "~/.vault-token ~/.vault-token.tmp"},
	{Programs: "psql pg_dump pg_restore", Reads: "~/.pgpass"},
	{Programs: "mysql mariadb mysqldump", Reads: "~/.my.cnf"},
}
