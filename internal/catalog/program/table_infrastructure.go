package program

// infrastructure holds the clients of containers, clusters, clouds and databases.
var infrastructure = []Program{
	{
		Names:    "docker podman nerdctl",
		Embedded: &dockerEmbedded,
		Facts:    &dockerFacts,
		Options: `-c|--context= -H|--host=remote --config= -l|--log-level= -D|--debug --tls --tlsverify
			--tlscacert= --tlscert= --tlskey=`,
		Handler:  HandleDocker,
		Commands: dockerCommands,
		Harmless: &dockerHarmless,
	},
	{Names: "docker-compose", Same: "docker compose"},

	{
		Names:    "kubectl oc",
		Embedded: &kubectlEmbedded,
		Facts:    &kubectlFacts,
		Options: `-n|--namespace= --context= --kubeconfig= --cluster= --user= -s|--server=url --token=+secret --as=
			--as-group= --request-timeout= -v|--v= --cache-dir= --certificate-authority= --client-certificate=
			--client-key= --insecure-skip-tls-verify -o|--output= -l|--selector= -c|--container= -f|--filename=unsure
			-k|--kustomize=name -A|--all-namespaces --from-file=keyfile --from-env-file=read --from-literal=+pair
			--all --force --as-uid= --tls-server-name= --kuberc= --disable-compression --match-server-version
			--warnings-as-errors --dry-run=? --template=unsure --sort-by= --field-selector= -L|--label-columns=
			-R|--recursive --server-side --force-conflicts --prune --overwrite --local --now --wait --save-config
			--ignore-not-found --ignore-daemonsets --delete-emptydir-data --disable-eviction --no-headers
			--show-labels --show-kind -w|--watch`,
		Traits: Persistent,
		Commands: []Program{
			{
				Names:    "get describe delete edit patch scale label annotate explain",
				Options:  "-p|--patch= --raw=",
				Operands: "resource text...",
			},
			{Names: "apply replace diff drain cordon uncordon taint port-forward top wait help", Operands: "text..."},
			{Names: "logs", Options: "-f|--follow", Operands: "text..."},
			{Names: "exec run debug", Operands: "text...", Traits: AfterDashes | Elsewhere},
			{Names: "rsh", Operands: "text command", Traits: Elsewhere},
			{Names: "cp", Operands: "tree dest", Traits: RemoteFiles},
			{Names: "completion", Operands: "text...", Traits: SetsUpShell},
			{Names: "config", Commands: []Program{{Names: "use-context|use", Operands: "text..."}}},
			{Names: "login", Options: "-u|--username= -p|--password=+secret"},
			{Names: "auth create rollout set"},
		},
		Harmless: &kubectlHarmless,
	},
	{
		Names: "helm",
		Facts: &helmFacts,
		Options: `-n|--namespace= --kube-context= --kubeconfig= --kube-apiserver=url --kube-token=+secret
			--registry-config= --repository-config= --debug -f|--values=name --set= --set-string= --set-file=keyfile
			--version= --repo=url --timeout= -o|--output= --kube-as-user= --kube-as-group= --kube-ca-file=unsure
			--kube-tls-server-name= --kube-insecure-skip-tls-verify --repository-cache= --burst-limit= --qps=
			--dry-run=? --atomic --wait=? --wait-for-jobs --create-namespace --cleanup-on-fail --devel --force
			--no-hooks --reuse-values --reset-values --skip-crds --keep-history --hide-secret --rollback-on-failure
			-g|--generate-name --post-renderer=script`,
		Traits: Persistent,
		Commands: []Program{
			{Names: "uninstall|un|del|delete list|ls history|hist rollback status test help", Operands: "text..."},
			{
				Names:    "install upgrade template pull|fetch push lint package",
				Options:  "-i|--install",
				Operands: "remote...",
			},
			{
				Names: "repo",
				Commands: []Program{
					{Names: "add", Operands: "text url"},
					{Names: "remove|rm update|up list|ls", Operands: "text..."},
				},
			},
			{Names: "completion", Operands: "text...", Traits: SetsUpShell},
			{Names: "registry", Commands: []Program{{Names: "login", Options: "-u|--username= -p|--password=+secret"}}},
			{Names: "get show|inspect search plugin dependency|dep"},
		},
		Harmless: &helmHarmless,
	},
	{
		Names: "terraform tofu terragrunt",
		Facts: &terraformFacts,
		Options: `-chdir=dir -auto-approve -destroy -target= -var= -var-file=name -state=name -out=write
			-backend-config= run-all -working-dir|-terragrunt-working-dir=dir -no-color`,
		Traits: SingleDash | Persistent,
		Commands: []Program{
			{
				Names:    "apply",
				Options:  "-destroy",
				Operands: "name...",
				Forms:    []Form{{When: "-destroy", Also: "destroy"}},
			},
			{
				Names: `destroy plan init validate show output import taint untaint refresh force-unlock console
					graph version`,
				Operands: "name...",
			},
			{
				Names:    "fmt",
				Options:  "-check -write=?",
				Operands: "overwrite...",
				Forms:    []Form{{When: "-check -write", Operands: "name..."}},
			},
			{Names: "state", Commands: []Program{{Names: "list show rm mv pull push", Operands: "name..."}}},
			{Names: "workspace|env", Commands: []Program{{Names: "list show select new delete", Operands: "text..."}}},
		},
		Harmless: &terraformHarmless,
	},
	{
		Names:   "pulumi",
		Options: "-C|--cwd=dir -s|--stack= -y|--yes",
		Traits:  Persistent,
		Commands: []Program{
			{Names: "up|update destroy|down|dn preview|pre refresh", Operands: "text..."},
			{
				Names: "config",
				Commands: []Program{
					{
						Names:   "set",
						Options: "--secret --path",
						Forms:   []Form{{When: "--secret", Operands: "text +secret"}},
					},
				},
			},
		},
		Harmless: &pulumiHarmless,
	},

	{
		Names:    "aws|awscli",
		Embedded: &awsEmbedded,
		Facts:    &awsFacts,
		Options: `--profile= --region= --output= --query= --endpoint-url=url --ca-bundle= --color=
			--cli-read-timeout= --cli-connect-timeout= --cli-binary-format= --debug --no-cli-pager --no-paginate
			--no-verify-ssl --no-sign-request --cli-auto-prompt --no-cli-auto-prompt --value=unsure+secret
			--secret-binary=unsure+secret --token-code=+secret`,
		Traits:  Persistent,
		Handler: HandleCloudCopy,
		Commands: []Program{
			{
				Names: "s3",
				Options: `--recursive --exclude= --include= --acl= --storage-class= --content-type= --sse= --delete
					--dryrun --cache-control= --content-disposition= --content-encoding= --content-language= --expires=
					--metadata= --metadata-directive= --sse-kms-key-id= --source-region= --expected-size= --page-size=
					--request-payer= --website-redirect= --checksum-algorithm= --copy-props= --grants= --quiet
					--only-show-errors --no-progress --follow-symlinks --no-follow-symlinks --size-only
					--exact-timestamps --no-guess-mime-type --force`,
				Traits: Persistent | RemoteFiles | Downloads,
				Commands: []Program{
					{
						Names:    "cp mv",
						Options:  "--recursive",
						Operands: "read dest",
						Forms:    []Form{{When: "--recursive", Operands: "tree dest"}},
					},
					{Names: "sync", Operands: "tree dest"},
					{Names: "ls rm rb mb presign", Operands: "name..."},
				},
			},
			{
				Names:    "configure",
				Commands: []Program{{Names: "export-credentials", Options: "--format=", Traits: SetsUpShell}},
			},
		},
		Harmless: &awsHarmless,
	},
	{
		Names: "gcloud",
		Facts: &gcloudFacts,
		Options: `--project= --account= --configuration= --format= --verbosity= --zone= --region= --filter=
			-q|--quiet --billing-project= --impersonate-service-account= --flatten= --access-token-file=unsure`,
		Traits: Persistent,
		Commands: []Program{
			{Names: "alpha beta", Same: "gcloud"},
			{
				Names:    "compute",
				Commands: []Program{{Names: "ssh", Options: "--command=script", Traits: AfterDashes | Elsewhere}},
			},
			{Names: "storage", Traits: RemoteFiles, Commands: bucketCommands},
		},
		Harmless: &gcloudHarmless,
	},
	{
		Names:    "gsutil",
		Options:  "-m -q -o= -h= -u=",
		Traits:   RemoteFiles,
		Commands: bucketCommands,
		Facts:    &gsutilFacts,
		Harmless: &gsutilHarmless,
	},
	{
		Names: "az",
		Facts: &azureFacts,
		Options: `--subscription= -g|--resource-group= -n|--name= -o|--output= --query= --debug --verbose
			--only-show-errors -y|--yes -p=unsure+secret --value=unsure+secret`,
		Harmless: &azHarmless,
	},
	{
		Names:   "flyctl|fly",
		Options: "-a|--app= -c|--config= -r|--region=",
		Commands: []Program{
			{Names: "secrets", Commands: []Program{{Names: "set", Operands: "unsure+pair unsure+pair..."}}},
			{
				Names:    "ssh",
				Commands: []Program{{Names: "console", Options: "-C|--command=script -a|--app=", Traits: Elsewhere}},
			},
		},
	},
	{
		Names:   "heroku",
		Options: "-a|--app= -r|--remote=",
		Traits:  Persistent,
		Commands: []Program{
			{
				Names: `apps:destroy|destroy|apps:delete apps:create|create config:set|config:add
					config:unset|config:remove`,
				Operands: "text...",
			},
			{Names: "run", Options: "-s|--size= -e|--env= -x|--exit-code", Operands: "words", Traits: Elsewhere},
		},
	},
	{
		Names:   "vercel|vc netlify|ntl|netlify-cli firebase|firebase-tools wrangler",
		Options: "--prod|--production -t|--token=+secret --scope= --cwd=dir -P|--project= -e|--env=",
		Traits:  Persistent,
		Commands: []Program{
			{Names: "emulators:exec", Options: "--only= --import= --export-on-exit=? --ui", Operands: "script"},
			{Names: "dev:exec", Options: "--context=", Operands: "command"},
		},
	},
	{
		Names:   "cdk|aws-cdk serverless|sls",
		Facts:   &cdkFacts,
		Options: "--profile= -s|--stage= -r|--region= -a|--app= -c|--context|--config=",
	},
	{
		Names: "ansible ansible-playbook",
		Options: `-i|--inventory= -l|--limit= -e|--extra-vars= -u|--user= -m|--module-name= -a|--args=script
			--private-key=`,
		Operands: "unsure...",
		Traits:   Elsewhere,
	},

	{
		Names:    "systemctl",
		Embedded: &usesEditor,
		Options:  "--user --system --now -q|--quiet -H|--host=host -M|--machine= -t|--type= -p|--property= --no-pager",
		Traits:   Persistent,
		Commands: []Program{
			{
				Names:    "start stop restart reload enable disable mask unmask status is-active cat show",
				Operands: "name...",
			},
		},
		Harmless: &systemctlHarmless,
	},
	{Names: "crontab", Options: "-r -l -e -u=", Operands: "read", Embedded: &usesEditor},
	{Names: "wp|wp-cli|wp-cli.phar", Options: "--path=name --url= --user= --allow-root"},
	{
		Names:    "psql",
		Embedded: &postgresEmbedded,
		Options: `-h|--host=host -p|--port= -U|--username= -d|--dbname=remote -c|--command= -f|--file=read
			-o|--output=write -v|--set|--variable= -F|--field-separator= -R|--record-separator= -P|--pset= -l|--list
			-X|--no-psqlrc -w|--no-password -W|--password -A|--no-align -t|--tuples-only -q|--quiet -x|--expanded
			-1|--single-transaction`,
		Operands: "remote text...",
		Harmless: &psqlHarmless,
		SQL:      &SQLClient{Dialect: Psql, Text: "-c", File: "-f"},
	},
	{
		Names:    "pg_dump pg_restore",
		Embedded: &postgresEmbedded,
		Options: `-c|--clean -C|--create -d|--dbname=remote -h|--host=host -p|--port= -U|--username= -t|--table=
			-F|--format= -f|--file=write`,
		Operands: "peek...",
	},
	{
		Names:    "mysql|mariadb",
		Embedded: &mysqlEmbedded,
		Options: `-h|--host=host -P|--port= -u|--user= -p|--password=?+secret -D|--database= -e|--execute=
			-S|--socket= --protocol= --ssl-mode= --ssl-ca=unsure --connect-timeout= --login-path=
			--default-character-set=`,
		Operands: "text...",
		Harmless: &mysqlHarmless,
		SQL:      &SQLClient{Dialect: MySQL, Text: "-e"},
	},
	{
		Names: "redis-cli|valkey-cli",
		Options: `-h=host -p= -a=+secret -n= -u=remote --user= --pass=+secret -c --tls --raw --no-raw
			--no-auth-warning --pattern=`,
		Commands: []Program{
			{
				Names: `flushall|FLUSHALL flushdb|FLUSHDB del|DEL keys|KEYS shutdown|SHUTDOWN config|CONFIG set|SET
					get|GET`,
				Operands: "text...",
			},
			{Names: "auth|AUTH", Operands: "+secret +secret"},
		},
		Harmless: &redisHarmless,
	},
	{
		Names:    "sqlite3",
		Options:  "-cmd= -init=read -separator= -nullvalue= -newline=",
		Operands: "read text...",
		Traits:   SingleDash,
		Harmless: &sqliteHarmless,
		SQL:      &SQLClient{Dialect: SQLite, Setup: "-cmd", InOperands: true},
	},
	{
		Names:    "duckdb",
		Options:  "-c|-s= -f=read -cmd= -init=read -separator= -nullvalue= -newline=",
		Operands: "read text...",
		Traits:   SingleDash,
		Harmless: &duckdbHarmless,
		SQL:      &SQLClient{Dialect: DuckDB, Text: "-c", File: "-f", Setup: "-cmd", InOperands: true},
	},
}

var bucketCommands = []Program{
	{
		Names:    "cp mv",
		Options:  "-r|-R|--recursive",
		Operands: "read... dest",
		Forms:    []Form{{When: "-r", Operands: "tree... dest"}},
	},
	{Names: "rsync", Operands: "tree dest"},
	{Names: "rm ls", Options: "-r|-R|--recursive", Operands: "name..."},
	{Names: "cat", Operands: "name..."},
}

const execOptions = `-e|--env= --env-file= -u|--user= -w|--workdir= -i|--interactive -t|--tty -d|--detach
	--privileged`

const containerOptions = execOptions + ` -v|--volume= --mount= -p|--publish= --name= --network|--net= --entrypoint=
	--platform= -l|--label= -h|--hostname= -m|--memory= --cpus= --gpus= --restart= --add-host= --cap-add= --cap-drop=
	--device= --security-opt= --tmpfs= --pull= --pid= --ipc= --shm-size= --ulimit= --volumes-from= --log-driver=
	--log-opt= --dns= --expose= --link= --rm --health-cmd=script`

var dockerCommands = []Program{
	{Names: "run create", Options: containerOptions, Operands: "text command", Traits: Elsewhere},
	{Names: "exec", Options: execOptions, Operands: "text command", Traits: Elsewhere},
	{
		Names:    "build",
		Options:  "-t|--tag= -f|--file=read --build-arg= --target= --platform= --secret= --push",
		Operands: "name",
		Forms:    []Form{{When: "--push", Also: "push"}},
	},
	{Names: "cp", Operands: "tree dest", Traits: RemoteFiles},
	{Names: "rm rmi", Options: "-f|--force -v|--volumes", Operands: "name..."},
	{
		Names: `push pull tag ps images kill stop start restart logs inspect logout save load info version
			help`,
		Options:  "-a|--all",
		Operands: "name...",
	},
	{Names: "login", Options: "-u|--username= -p|--password=+secret", Operands: "name..."},
	{Names: "completion", Operands: "text...", Traits: SetsUpShell},
	{
		Names: "image",
		Commands: []Program{
			{Names: "push", Same: "docker push"},
			{Names: "pull", Same: "docker pull"},
			{Names: "build", Same: "docker build"},
			{Names: "tag", Same: "docker tag"},
			{Names: "rm|remove", Same: "docker rmi"},
			{Names: "ls|list", Same: "docker images"},
			dockerPrune,
		},
	},
	{
		Names: "container",
		Commands: []Program{
			{Names: "run", Same: "docker run"},
			{Names: "exec", Same: "docker exec"},
			{Names: "create", Same: "docker create"},
			{Names: "rm|remove", Same: "docker rm"},
			{Names: "kill", Same: "docker kill"},
			{Names: "stop", Same: "docker stop"},
			{Names: "start", Same: "docker start"},
			{Names: "restart", Same: "docker restart"},
			{Names: "cp", Same: "docker cp"},
			{Names: "ls|list|ps", Same: "docker ps"},
			{Names: "logs", Same: "docker logs"},
			dockerPrune,
		},
	},
	{
		Names:    "service",
		Commands: []Program{{Names: "create", Options: execOptions, Operands: "text command", Traits: Elsewhere}},
	},
	{Names: "buildx|builder", Commands: []Program{{Names: "build|b", Same: "docker build"}, dockerPrune}},
	{
		Names: "system volume network",
		Commands: []Program{
			{Names: "rm|remove", Options: "-f|--force", Operands: "name..."},
			{Names: "ls|list create inspect", Operands: "name..."},
			dockerPrune,
		},
	},
	{
		Names: "compose",
		Options: `-f|--file=name -p|--project-name= --profile= --env-file= --project-directory=name --progress=
			--ansi= --context= -H|--host= --parallel= --dry-run --compatibility`,
		Commands: []Program{
			{Names: "run exec", Options: containerOptions, Operands: "text command", Traits: Elsewhere},
			{Names: "down rm", Options: "-v|--volumes -f|--force --rmi= -t|--timeout=", Operands: "name..."},
			{Names: "up", Options: "-d|--detach --build --remove-orphans", Operands: "name..."},
			{Names: "push", Operands: "name...", Forms: []Form{{Also: "push"}}},
			{Names: "build", Options: "--push", Operands: "name...", Forms: []Form{{When: "--push", Also: "push"}}},
			{Names: "logs ps pull restart start stop kill config", Operands: "name..."},
		},
	},
}

var dockerPrune = Program{Names: "prune", Options: "-a|--all -f|--force --volumes --filter=", Operands: "text..."}
