package program

// What is lost, and the safe ways, that several rows share.
const (
	aDatabase  = "a database"
	allTables  = "every table of the database"
	aTable     = "a table"
	aVolume    = "a volume"
	aDisk      = "a disk"
	aBucket    = "the files of a bucket"
	allManaged = "all that it manages, with any databases and disks"

	migrateInstead = "add a migration that keeps the data, or dump the database first"
)

var (
	runsSQL      = []Risk{{Check: IfSQLWipes}}
	formatsDisks = []Risk{{Check: IfDevice, Unless: "-n -N -V", What: aDisk}}
)

// storeRisks holds the clients of databases, the tools that migrate them, and the tools for disks.
var storeRisks = []Risks{
	// SQL. The row of a program that has an [SQLClient] adds its options to these.
	{Names: "psql mysql sqlite3 duckdb", Drops: runsSQL},
	{Names: "sqlcmd osql", Drops: []Risk{{Check: IfSQLWipes, Code: "-Q -q", File: "-i"}}},
	{
		Names: `pgcli mycli litecli usql cqlsh sqlplus snowsql snow trino presto beeline hive spark-sql impala-shell
			clickhouse clickhouse-client cockroach ysqlsh mysqlsh vsql cypher-shell`,
		Drops: []Risk{
			{
				Except: "local demo",
				Check:  IfSQLWipes,
				Code:   "-e --execute -q --query --command",
				File:   "-f --file --filename --queries-file",
			},
		},
	},
	{Names: "dropdb", Drops: []Risk{{Commands: "*", Check: IfKept, What: aDatabase}}},
	{Names: "pg_dropcluster", Drops: []Risk{{Commands: "*", What: "every database of a cluster"}}},
	{Names: "pg_restore", Drops: []Risk{{Needs: "--clean", Unless: "-f -l --list", Check: IfKept, What: allTables}}},
	{Names: "mysqladmin", Drops: []Risk{{Commands: "**/drop/*", Check: IfKept, What: aDatabase}}},
	{Names: "sqlite-utils", Drops: []Risk{{Commands: "drop-table", What: aTable}, {Check: IfSQLWipes}}},

	// Other stores.
	{Names: "redis-cli keydb-cli", Drops: []Risk{{Check: IfRedisWipes}}},
	{Names: "nc telnet", Drops: []Risk{{Commands: "*/6379", Check: IfRedisWipes}}},
	{
		Names: "mongosh mongo",
		Drops: []Risk{{Check: IfCodeWipes, Code: "--eval", File: "-f --file", Language: JavaScript}},
	},
	{Names: "mongorestore mongoimport", Drops: []Risk{{Needs: "--drop", What: "the collections that it restores"}}},
	{
		Names: "etcdctl",
		Drops: []Risk{{Commands: "del", Needs: "--prefix --from-key", What: "a range of keys"}},
	},
	{
		Names: "influx",
		Drops: []Risk{
			{Commands: "bucket|org/delete", What: aDatabase},
			{Commands: "delete", Unless: "-p --predicate", What: "the points of a bucket"},
			{Check: IfSQLWipes, Code: "-execute"},
		},
	},
	{Names: "kafka-topics kafka-topics.sh", Drops: []Risk{{Needs: "--delete", What: "a topic"}}},
	{Names: "rpk nats", Drops: []Risk{{Commands: "topic|stream|kv/delete|del|rm|purge", What: "a topic"}}},
	{
		Names: "rabbitmqctl",
		Drops: []Risk{{Commands: "reset|force_reset|purge_queue|delete_queue|delete_vhost", What: "queued messages"}},
	},
	{
		Names:   "curl",
		Drops:   []Risk{{Check: IfHTTPWipes}},
		Reveals: []Risk{{Needs: "-v", Check: IfHeaders}},
	},
	{Names: "http xh curlie", Drops: []Risk{{Check: IfHTTPWipes}}},

	// Migrations.
	{
		Names:   "prisma",
		Scratch: "DATABASE_URL",
		Drops: []Risk{
			{Commands: "migrate/reset", What: allTables, Hint: "use `prisma migrate dev` or `prisma migrate deploy`"},
			{Commands: "db/push", Needs: "--force-reset", What: allTables, Hint: migrateInstead},
			{Commands: "db/push", Needs: "--accept-data-loss", What: "the tables that differ", Hint: migrateInstead},
			{Commands: "db/execute", Check: IfSQLWipes, File: "--file"},
		},
	},
	{
		Names:   "drizzle-kit",
		Scratch: "DATABASE_URL",
		Drops: []Risk{
			{Commands: "push|push:*", Needs: "--force", What: "the tables that differ", Hint: migrateInstead},
		},
	},
	{
		Names:   "rails rake",
		Scratch: "RAILS_ENV=test -e=test DATABASE_URL",
		Drops: []Risk{
			{
				Commands: `**/db:drop|db:drop:*|db:reset|db:reset:*|db:purge|db:purge:*|db:truncate_all|db:seed:replant
					**/db:setup|db:migrate:reset|db:schema:load|db:schema:load:*|db:structure:load
					**/db:migrate/version=0`,
				Unless: "-n -T -D -W",
				What:   allTables,
				Hint:   migrateInstead,
			},
			{Commands: "runner|r|console|c", Check: IfCodeWipes, Language: Ruby},
			{Commands: "dbconsole|db", Check: IfSQLWipes},
		},
		Reveals: []Risk{
			{Commands: "credentials:show|secrets:show|encrypted:show", What: "the credentials", Fields: "*"},
			{Commands: "credentials:fetch", What: "a credential"},
		},
	},
	{
		Names:   "manage.py django-admin django",
		Scratch: "DATABASE_URL",
		Drops: []Risk{
			{Commands: "flush|reset_db|reset_schema", What: allTables, Hint: migrateInstead},
			{Commands: "migrate/*/zero", Unless: "--fake --plan", What: "the tables of an app", Hint: migrateInstead},
			{Commands: "shell|shell_plus", Check: IfCodeWipes, Code: "-c --command", Language: Python},
			{Commands: "dbshell", Check: IfSQLWipes},
		},
	},
	{
		Names:   "artisan ace sail console spark mikro-orm mikro-orm-esm doctrine",
		Scratch: "--env=test",
		Drops: []Risk{
			{
				Commands: `**/migrate:fresh|migrate:refresh|migrate:reset|db:wipe|db:truncate|schema:fresh
					**/migration:fresh|migration:refresh|migration:reset`,
				What: allTables,
				Hint: migrateInstead,
			},
			{
				Commands: "doctrine:database:drop|d:d:d|doctrine:schema:drop|d:s:d|orm:schema-tool:drop|schema:drop",
				Needs:    "--force -f --run -r",
				What:     allTables,
			},
			{Commands: "doctrine:fixtures:load|d:f:l", Unless: "--append", What: allTables, Hint: "add `--append`"},
			{Commands: "**/tinker", Check: IfCodeWipes, Code: "--execute", Language: Ruby},
		},
	},
	{
		Names: "alembic flask",
		Drops: []Risk{{Commands: "downgrade/base db/downgrade/base", Unless: "--sql", What: allTables}},
	},
	{
		Names:   "knex",
		Scratch: "NODE_ENV=test --env=test",
		Drops:   []Risk{{Commands: "migrate:rollback", Needs: "--all", What: allTables}},
	},
	{
		Names:   "sequelize sequelize-cli",
		Scratch: "NODE_ENV=test --env=test --url",
		Drops:   []Risk{{Commands: "db:drop|db:migrate:undo:all", Unless: "--to", What: allTables}},
	},
	{
		Names: "typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm typeorm-extension cli.js",
		Drops: []Risk{{Commands: "schema:drop|db:drop", What: allTables}, {Commands: "query", Check: IfSQLWipes}},
	},
	{Names: "flyway", Drops: []Risk{{Commands: "**/clean", What: allTables, Hint: migrateInstead}}},
	{Names: "liquibase", Drops: []Risk{{Commands: "**/drop-all|dropall", What: allTables, Hint: migrateInstead}}},
	{
		Names: "mvn gradle",
		Drops: []Risk{{Commands: "**/flyway:clean|*flywayclean|liquibase:dropall|dropall", What: allTables}},
	},
	{
		Names:   "mix",
		Scratch: "MIX_ENV=test",
		Drops: []Risk{
			{Commands: "**/ecto.drop|ecto.drop,|ecto.reset|ash.reset|ash_postgres.drop", What: aDatabase},
			{Commands: "ecto.rollback", Needs: "--all", What: allTables},
		},
	},
	{
		Names:   "diesel sqlx sea-orm-cli cargo",
		Scratch: "DATABASE_URL --database-url",
		Drops: []Risk{
			{Commands: "database|db/drop|reset sqlx/database|db/drop|reset", What: aDatabase, Hint: migrateInstead},
			{Commands: "migrate/fresh|refresh|reset", What: allTables, Hint: migrateInstead},
			{Commands: "migration/revert|redo", Needs: "-a --all", What: allTables},
		},
	},
	{Names: "goose", Drops: []Risk{{Commands: "**/reset/. **/down-to/0", Except: "**/create", What: allTables}}},
	{Names: "migrate", Drops: []Risk{{Commands: "drop down/.", What: allTables}}},
	{Names: "dbmate soda db-migrate", Drops: []Risk{{Commands: "drop|reset|db:drop", What: aDatabase}}},
	{Names: "atlas", Drops: []Risk{{Commands: "schema/clean cluster|clusters/delete", What: aDatabase}}},
	{
		Names: "dotnet dotnet-ef",
		Drops: []Risk{
			{Commands: "ef/database/drop database/drop ef/database/update/0 database/update/0", What: aDatabase},
		},
		Reveals: []Risk{{Commands: "user-secrets/list", What: "the user secrets", Fields: "="}},
	},
	{
		Names: "wp",
		Drops: []Risk{
			{Commands: "db/drop|reset|clean site/empty", What: allTables},
			{Commands: "db/query|cli", Check: IfSQLWipes},
		},
		Reveals: []Risk{{Commands: "config/get/*", Check: IfNamed}},
	},
	{Names: "drush", Drops: []Risk{{Commands: "sql:drop|sql-drop|site:install|si", What: allTables}}},

	// Disks. Any other program that writes to one counts too.
	{Names: "mkfs mkswap mkfs.exfat mkfs.f2fs mkdosfs mkntfs newfs blkdiscard pvcreate pvremove", Drops: formatsDisks},
	{Names: "wipefs", Drops: []Risk{{Needs: "-a --all -o --offset", Unless: "-n --no-act", Check: IfDevice}}},
	{
		Names: "sgdisk sfdisk",
		Drops: []Risk{{Needs: "-Z -z --zap --zap-all -o --clear --delete", Unless: "-l -P -n", Check: IfDevice}},
	},
	{Names: "parted", Drops: []Risk{{Commands: "**/mklabel|mktable|rm", Check: IfDevice}}},
	{Names: "cryptsetup", Drops: []Risk{{Commands: "luksformat|erase|lukserase", Check: IfDevice}}},
	{Names: "badblocks", Drops: []Risk{{Needs: "-w -wsv -svw -wv -ws", Check: IfDevice}}},
	{Names: "hdparm mdadm", Drops: []Risk{{Needs: "--security-erase --zero-superblock", What: aDisk}}},
	{Names: "nvme", Drops: []Risk{{Commands: "format|sanitize|delete-ns", What: aDisk}}},
	{Names: "lvremove vgremove", Drops: []Risk{{Commands: "*", Unless: "-t --test", What: aVolume}}},
	{Names: "zfs zpool", Drops: []Risk{{Commands: "destroy", Unless: "-n -nv -vn -rn -nr -rnv -nvr", What: aVolume}}},
	{Names: "btrfs", Drops: []Risk{{Commands: "subvolume|subvol|sub/delete|del", What: aVolume}}},
	{
		Names: "diskutil",
		Drops: []Risk{
			{
				Commands: "erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat apfs/delete*|erase*",
				What:     aDisk,
			},
		},
	},
	{Names: "virsh", Drops: []Risk{{Commands: "vol-delete|vol-wipe", What: aVolume}}},
}

const searchHosts = "*:9200 *:9243 *elastic* *opensearch* es.* *.es.* es_* es"

// StoreRequests are the HTTP requests that wipe data.
var StoreRequests = []StoreRequest{
	{Hosts: searchHosts, Methods: "DELETE", Paths: "*/. _data_stream/*/.", What: "a search index"},
	{Hosts: searchHosts, Methods: "POST", Paths: "*/_delete_by_query", Body: "*match_all*", What: "a search index"},
	{Hosts: "*:8983 *solr*", Methods: "POST", Paths: "**/update", Body: `*delete*\*:\**`, What: "a search index"},
	{Hosts: "*:7700 *meili*", Methods: "DELETE", Paths: "indexes/*/. indexes/*/documents/.", What: "a search index"},
	{Hosts: "*:6333 *:8108 *qdrant* *typesense*", Methods: "DELETE", Paths: "collections/*/.", What: "a collection"},
	{Hosts: "*:8080 *weaviate*", Methods: "DELETE", Paths: "v1/schema/*/.", What: "a collection"},
	{Hosts: "*:5984 *couch*", Methods: "DELETE", Paths: "*/.", What: aDatabase},
	{Hosts: "*.firebaseio.com*", Methods: "DELETE", Paths: "*.json/.", What: aDatabase},
	{Hosts: "*:8123 *clickhouse*", Methods: "POST", SQL: true},
	{Hosts: "*railway*", Methods: "POST", Paths: "graphql", Body: "*volumeDelete(*", What: aVolume},
}
