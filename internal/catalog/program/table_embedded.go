package program

const (
	pagers  = " PAGER=script"
	editors = " EDITOR|VISUAL=script"
	proxies = " http_proxy|https_proxy|all_proxy|HTTP_PROXY|HTTPS_PROXY|ALL_PROXY=url"
)

// These are the [Embedded] that rows refer to.
var (
	gitEmbedded = Embedded{
		Variables: `GIT_SSH_COMMAND|GIT_SSH|GIT_PROXY_COMMAND|GIT_ASKPASS|SSH_ASKPASS=script
			GIT_PAGER|GIT_EDITOR|GIT_SEQUENCE_EDITOR|GIT_EXTERNAL_DIFF=script` + pagers + editors + proxies,
		Options: "-c",
		Keys: `core.pager|core.editor|core.sshcommand|core.fsmonitor|core.askpass|core.gitproxy|pager.*=script
			sequence.editor|diff.external|diff.*.command|diff.*.textconv|interactive.difffilter=script
			filter.*.clean|filter.*.smudge|filter.*.process|merge.*.driver|difftool.*.cmd|mergetool.*.cmd=script
			credential.helper|credential.*.helper|gpg.program|gpg.*.program=script
			remote.*.uploadpack|remote.*.receivepack=script remote.*.url|remote.*.pushurl=remote
			http.proxy|http.*.proxy|remote.*.proxy=url`,
	}
	forgeEmbedded = Embedded{
		Variables: "GH_PAGER|GH_EDITOR|GH_BROWSER|BROWSER=script GH_HOST|GITLAB_HOST=url" + pagers + editors + proxies,
	}
	sshEmbedded = Embedded{
		Variables: "SSH_ASKPASS=script",
		Options:   "-o",
		Keys:      "proxycommand|localcommand|knownhostscommand=script remotecommand=words hostname|proxyjump=host",
	}
	rsyncEmbedded = Embedded{Variables: "RSYNC_RSH|RSYNC_CONNECT_PROG=script RSYNC_PROXY=host"}
	tarEmbedded   = Embedded{Options: "--checkpoint-action", Keys: "exec=script"}
	wgetEmbedded  = Embedded{
		Variables: proxies,
		Options:   "-e",
		Keys:      "http_proxy|https_proxy=url post_file|body_file=read output_document=write",
	}
	usesProxy  = Embedded{Variables: proxies}
	usesEditor = Embedded{Variables: "SUDO_EDITOR|SYSTEMD_EDITOR|SYSTEMD_PAGER=script" + editors + pagers}
	usesPager  = Embedded{Variables: "MANPAGER|BAT_PAGER|LESSOPEN|LESSCLOSE=script" + pagers}

	nodePackagesEmbedded = Embedded{
		Variables: `npm_config_registry|NPM_CONFIG_REGISTRY|YARN_REGISTRY|YARN_NPM_REGISTRY_SERVER=url
			BUN_CONFIG_REGISTRY=url` + editors + proxies,
		Keys: "registry|*:registry|npmregistryserver|proxy|https-proxy=url",
	}
	pythonPackagesEmbedded = Embedded{
		Variables: `PIP_INDEX_URL|PIP_EXTRA_INDEX_URL|PIP_PROXY|TWINE_REPOSITORY_URL=url
			UV_INDEX_URL|UV_EXTRA_INDEX_URL|UV_DEFAULT_INDEX|UV_PUBLISH_URL=url
			PIP_FIND_LINKS|UV_FIND_LINKS|UV_INDEX=remote PIP_REQUIREMENT|PIP_CONSTRAINT=read` + proxies,
	}
	goEmbedded = Embedded{Variables: "GOPROXY=remote" + proxies}

	dockerEmbedded  = Embedded{Variables: "DOCKER_HOST|CONTAINER_HOST=remote"}
	kubectlEmbedded = Embedded{Variables: "KUBE_EDITOR|KUBECTL_EXTERNAL_DIFF=script" + editors + proxies}
	awsEmbedded     = Embedded{
		Variables: "AWS_PAGER=script AWS_ENDPOINT_URL|AWS_ENDPOINT_URL_S3=url" + pagers + proxies,
	}
	postgresEmbedded = Embedded{Variables: "PGHOST=host PSQL_PAGER|PSQL_EDITOR=script" + pagers}
	mysqlEmbedded    = Embedded{Variables: "MYSQL_HOST=host"}
)
