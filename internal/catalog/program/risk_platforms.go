package program

const (
	aToken       = "an access token"
	aSecret      = "a stored secret"
	appVariables = "the app's variables"
	structured   = "-o=json*|yaml|go-template*|template*|custom-columns* --template"
)

// platformRisks holds the clients of containers, clusters and clouds.
var platformRisks = []Risks{
	{
		Names: "docker podman nerdctl podman-compose",
		Drops: []Risk{
			{
				Commands: "compose/down|rm down",
				Needs:    "-v --volumes",
				What:     "the volumes of the services",
				Hint:     "leave out `-v`, which keeps the data",
			},
			{Commands: "volume/rm", What: aVolume},
			{Commands: "volume/prune system/reset", What: "every volume that no container uses"},
			{
				Commands: "system/prune",
				Needs:    "--volumes",
				What:     "the volumes that no container uses",
				Hint:     "leave out `--volumes`",
			},
		},
		Reveals: []Risk{
			{
				Commands: "inspect container/inspect",
				Except:   "inspect/*:*",
				Unless:   "--type=image|network|volume",
				What:     "the container's variables",
				Fields:   "Config/Env/=",
				Hint:     "ask for one field with `--format`",
			},
			{
				Commands: "compose/config|convert",
				Unless: `-q --quiet --services --volumes --images --profiles --networks --hash --variables
					--no-interpolate -o --output`,
				Check: IfComposed,
				Hint:  "use `docker compose config -q` to validate it, or `--no-interpolate` to read it",
			},
		},
		Loads: &Loads{Options: "--env-file", Sets: "-e"},
	},
	{
		Names: "kubectl oc",
		Drops: []Risk{{Commands: "delete", Check: IfHoldsVolume}},
		Reveals: []Risk{
			{
				Commands: "get",
				Needs:    structured,
				Check:    IfKubeSecret,
				What:     "the content of a Secret",
				Fields:   "items/data/*",
				Hint:     "`kubectl describe secret` lists its keys without their values",
			},
			{
				Commands: "config/view",
				Needs:    "--raw --flatten",
				What:     "the credentials of the kubeconfig",
				Fields:   "users/user/token users/user/client-key-data",
				Hint:     "leave out `--raw`",
			},
			{Commands: "create/token view-secret/*", What: aToken},
			{Commands: "whoami", Needs: "-t --show-token", What: aToken},
		},
	},
	{
		Names: "terraform tofu terragrunt",
		Drops: []Risk{
			{Commands: "destroy", What: allManaged, Hint: "see what it would remove with `plan -destroy`"},
			{
				Commands: "apply",
				Needs:    "-destroy",
				What:     allManaged,
				Hint:     "see what it would remove with `plan -destroy`",
			},
		},
		Reveals: []Risk{
			{Commands: "output/*", Check: IfNamed},
			{
				Commands: "output/.",
				Needs:    "-json -show-sensitive",
				What:     "the sensitive outputs",
				Fields:   "=",
				Hint:     "leave out `-json`, which masks them",
			},
			{Commands: "state/pull", What: "the secrets in the state", Fields: "resources/instances/attributes/="},
			{
				Commands: "show",
				Needs:    "-json -show-sensitive",
				What:     "the secrets in the state",
				Fields:   "values/root_module/resources/values/= resource_changes/change/after/=",
				Hint:     "leave out `-json`, which masks them",
			},
		},
	},
	{
		Names: "pulumi",
		Drops: []Risk{{Commands: "destroy", Unless: "--preview-only", What: allManaged}},
		Reveals: []Risk{
			{Needs: "--show-secrets", What: "the stack's secrets"},
			{Commands: "config/get/*", Check: IfNamed},
		},
	},
	{Names: "cdk cdktf serverless sst sam", Drops: []Risk{{Commands: "destroy|remove|delete", What: allManaged}}},
	{Names: "aws", Drops: awsDrops, Reveals: awsReveals},
	{Names: "gcloud", Drops: gcloudDrops, Reveals: gcloudReveals},
	{
		Names: "gsutil s3cmd mc",
		Drops: []Risk{
			{Commands: "rm|del", Needs: "-r --recursive", Check: IfBucketPath, What: aBucket},
			{Commands: "rsync", Needs: "-d", Unless: "-n", Check: IfMirrorsNothing, What: aBucket},
			{Commands: "rb", Needs: "--force --recursive", What: aBucket},
		},
	},
	{
		Names: "rclone",
		Drops: []Risk{
			{Commands: "sync", Unless: "-n --backup-dir", Check: IfMirrorsNothing, What: aBucket},
			{Commands: "purge|delete", Unless: "-n --include --min-age", Check: IfBucketPath, What: aBucket},
		},
		Reveals: []Risk{{Commands: "config/show|dump", Prints: "~/.config/rclone/rclone.conf"}},
	},
	{Names: "bq", Drops: []Risk{{Commands: "rm|truncate", What: aTable}, {Commands: "query", Check: IfSQLWipes}}},
	{Names: "az", Drops: azureDrops, Reveals: azureReveals},
	{
		Names: "doctl hcloud linode-cli",
		Drops: []Risk{
			{Commands: "databases|db/delete|rm databases/db/delete", What: aDatabase},
			{Commands: "**/volume|volumes|droplet|server|linodes/delete|rm", What: aDisk},
		},
		Reveals: []Risk{{Commands: "auth/token databases|db/connection|conn", What: "a credential"}},
	},
	{
		Names: "heroku",
		Drops: []Risk{
			{Commands: "pg:reset|pg:backups:restore|pg:copy|apps:destroy|addons:destroy", What: aDatabase},
			{Commands: "pg:psql|psql", Check: IfSQLWipes, Code: "-c --command", File: "-f --file"},
		},
		Reveals: []Risk{
			{Commands: "config/.", Needs: "-s --shell", What: appVariables, Fields: "="},
			{
				Commands: "config/.",
				What:     appVariables,
				Fields:   "*",
				Hint:     "ask for one harmless name with `config:get`",
			},
			{Commands: "config:get/*", Check: IfNamed},
			{Commands: "auth:token|authorizations:create|pg:credentials:url|redis:credentials", What: "a credential"},
		},
	},
	{
		Names: "flyctl",
		Drops: []Risk{
			{Commands: "volumes|volume|vol/destroy|delete|rm apps|app/destroy|delete|rm destroy", What: aVolume},
			{Commands: "mpg|redis|storage/destroy", What: aDatabase},
		},
		Reveals: []Risk{{Commands: "auth/token tokens/create", What: aToken}},
	},
	{
		Names: "railway",
		Drops: []Risk{{Commands: "volume/delete|remove|rm environment/delete delete", What: aVolume}},
		Reveals: []Risk{
			{
				Commands: "variables|variable|vars/. variable|variables/list",
				Unless:   "--set",
				What:     appVariables,
				Fields:   "=",
			},
		},
		Loads: &Loads{Store: true},
	},
	{
		Names: "netlify",
		Reveals: []Risk{
			{Commands: "env:list", Needs: "--plain --json", What: appVariables, Fields: "="},
			{Commands: "env:get/*", Check: IfNamed},
		},
	},
	{
		Names: "firebase",
		Drops: []Risk{
			{Commands: "firestore:delete", Needs: "-r --recursive --all-collections", What: "a collection"},
			{Commands: "firestore:databases:delete|database:remove", What: aDatabase},
		},
		Reveals: []Risk{{Commands: "functions:secrets:access|apphosting:secrets:access|login:ci", What: aSecret}},
	},
	{
		Names: "wrangler",
		Drops: []Risk{
			{Commands: "d1|vectorize/delete kv/namespace/delete kv:namespace/delete", What: aDatabase},
			{Commands: "r2/bucket/delete", What: aBucket},
			{Commands: "d1/execute", Check: IfSQLWipes, Code: "--command", File: "--file"},
		},
		Reveals: []Risk{{Commands: "auth/token", What: aToken}},
	},
	{
		Names: "supabase",
		Drops: []Risk{
			{Commands: "db/reset", What: allTables, Hint: "apply the new migrations with `supabase migration up`"},
			{Commands: "stop", Needs: "--no-backup", What: "the local database", Hint: "leave out `--no-backup`"},
			{Commands: "projects/delete", What: aDatabase},
			{Commands: "db/query", Check: IfSQLWipes, File: "-f --file"},
		},
		Reveals: []Risk{{Commands: "projects/api-keys", What: "the project's keys"}},
	},
	{Names: "convex", Drops: []Risk{{Commands: "import", Needs: "--replace --replace-all", What: allTables}}},
	{
		Names: "turso pscale neonctl neon",
		Drops: []Risk{
			{Commands: "db|database|databases|projects/destroy|delete branches/reset", What: aDatabase},
			{Commands: "db/shell shell", Check: IfSQLWipes},
		},
		Reveals: []Risk{
			{Commands: "auth/token db/tokens/create password/create connection-string|cs", What: "a credential"},
		},
	},
}

var awsDrops = []Risk{
	{
		Commands: `rds|docdb|neptune/delete-db-instance|delete-db-cluster|delete-db-snapshot|delete-db-cluster-snapshot
			redshift|memorydb/delete-cluster elasticache/delete-cache-cluster|delete-replication-group
			opensearch|es/delete-domain|delete-elasticsearch-domain lightsail/delete-relational-database
			timestream-write/delete-database`,
		What: aDatabase,
	},
	{Commands: "dynamodb|keyspaces|timestream-write/delete-table", What: aTable},
	{
		Commands: `ec2/delete-volume|delete-snapshot|terminate-instances efs|fsx/delete-file-system
			lightsail/delete-disk`,
		What: aDisk,
	},
	{Commands: "cloudformation/delete-stack", What: allManaged},
	{Commands: "s3/rb", Needs: "--force", What: aBucket},
	{Commands: "s3api/delete-bucket", What: aBucket},
	{Commands: "s3/rm", Needs: "--recursive", Check: IfBucketPath, What: aBucket, Hint: "try it with `--dryrun`"},
	{Commands: "s3/sync", Needs: "--delete", Check: IfMirrorsNothing, What: aBucket},
	{Commands: "sqs/purge-queue|delete-queue kinesis/delete-stream", What: "queued messages"},
	{
		Commands: "athena/start-query-execution rds-data|redshift-data/execute-statement",
		Check:    IfSQLWipes,
		Code:     "--query-string --sql",
	},
}

var awsReveals = []Risk{
	{
		Commands: "secretsmanager/get-secret-value|batch-get-secret-value",
		What:     aSecret,
		Fields:   "SecretValues/SecretString/*",
		Hint:     "`describe-secret` shows all but its value",
	},
	{
		Commands: "ssm/get-parameter*",
		Needs:    "--with-decryption",
		What:     aSecret,
		Fields:   "Parameter/Value Parameters/Value",
		Hint:     "leave out `--with-decryption`",
	},
	{
		Commands: "sts/assume-role*|get-session-token|get-federation-token iam/create-access-key",
		What:     "a secret access key",
		Fields:   "Credentials/SecretAccessKey Credentials/SessionToken AccessKey/SecretAccessKey",
	},
	{
		Commands: "lambda/get-function|get-function-configuration",
		What:     "the function's variables",
		Fields:   "Configuration/Environment/Variables/=",
		Hint:     "ask for one field with `--query`",
	},
	{Commands: "configure/get/*", Check: IfNamed},
	{Commands: "kms/decrypt", What: aSecret},
	{
		Commands: awsCredentials,
		// These change a credential, or print one only in some settings.
		Except: `*/delete-*|put-*|update-*|set-*|change-*|revoke-*|reset-*|admin-*|list-*|describe-*|confirm-*|forgot-*
			*/*api-keys|get-random-password|get-connection*|get-*-channel`,
		What: "a credential",
	},
}

var gcloudDrops = []Risk{
	{
		Commands: `sql|spanner|firestore|bigtable|alloydb|redis/instances|databases|clusters|tables|backups/delete
			sql/backups/restore firestore/bulk-delete`,
		What: aDatabase,
	},
	{Commands: "compute/disks|snapshots/delete filestore/instances/delete", What: aDisk},
	{Commands: "compute/instances/delete", Unless: "--keep-disks=all", What: aDisk},
	{Commands: "projects/delete", What: allManaged},
	{Commands: "storage/buckets/delete", What: aBucket},
	{Commands: "storage/rm", Needs: "-r", Check: IfBucketPath, What: aBucket},
}

var gcloudReveals = []Risk{
	{Commands: "auth/**/print-*-token config/config-helper sql/generate-login-token", What: aToken},
	{
		Commands: "secrets/versions/access services/api-keys/get-key-string redis/instances/get-auth-string",
		Unless:   "--out-file",
		What:     aSecret,
	},
}

var azureDrops = []Risk{
	{
		Commands: `sql|postgres|mysql|mariadb/db|server|flexible-server|mi/delete
			postgres|mysql/flexible-server/db/delete cosmosdb|redis/delete
			cosmosdb/*/database|container|collection/delete redis/flush`,
		What: aDatabase,
	},
	{Commands: "disk|snapshot/delete", What: aDisk},
	{Commands: "storage/account|container|share|table/delete storage/blob/delete-batch", What: aBucket},
	{Commands: "group/delete", What: allManaged},
}

var azureReveals = []Risk{
	{Commands: "acr/login", Needs: "-t --expose-token", What: aToken, Fields: "accessToken"},
	{Commands: "account/get-access-token", What: aToken, Fields: "accessToken"},
	{Commands: "keyvault/secret/show|set", Unless: "-o=none --output=none", What: aSecret, Fields: "value"},
	{
		Commands: `**/keys/list **/list-keys|show-connection-string|list-publishing-* acr/credential/show
			ad/sp/create-for-rbac ad/*/credential/reset`,
		Unless: "-o=none --output=none",
		What:   "a credential",
	},
	{Commands: "webapp|functionapp/config/appsettings|connection-string/list", What: appVariables, Fields: "value"},
}
