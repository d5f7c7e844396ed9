package program

// credentialed holds the programs that are listed only to say where they take a credential.
// An option needs no mark if its name tells, as --password does. Values and operands that
// could be files are unsure, as those of an unlisted program are.
var credentialed = []Program{
	{Names: "mysqldump|mariadb-dump mysqlimport mysqlshow mysqlcheck mysqlpump mysqlbinlog mycli", Options: mysqlLogin},
	{
		Names:    "mysqladmin|mariadb-admin",
		Options:  mysqlLogin,
		Traits:   Persistent,
		Commands: []Program{{Names: "password", Operands: "+secret"}},
	},
	{
		Names:   "mongosh mongo mongodump mongorestore mongoexport mongoimport mongostat mongotop cqlsh cypher-shell",
		Options: "-p|--password=+secret -u|--username= -h= -d= -c=unsure -o=unsure -f=unsure",
	},
	{
		Names:    "sqlcmd bcp osql",
		Options:  "-P=+secret -Z=+secret -U= -S= -d= -Q= -q= -i=unsure -o=unsure",
		Harmless: &sqlcmdHarmless,
		SQL:      &SQLClient{Dialect: SQLServer, Text: "-Q", File: "-i"},
	},
	{Names: "sqlplus expdp impdp", Operands: "unsure+login unsure...", Traits: SingleDash},
	{Names: "xfreerdp wfreerdp sdl-freerdp", Operands: "unsure+login...", Traits: SingleDash | Versioned},
	{Names: "net", Commands: []Program{{Names: "use user", Operands: "text +secret..."}}},
	{Names: "etcdctl", Options: "-user=+login", Traits: SingleDash},
	{Names: "supabase", Options: "-p|-password=+secret", Traits: SingleDash},
	{
		Names:  "grafana-cli",
		Traits: SingleDash,
		Commands: []Program{
			{Names: "admin", Commands: []Program{{Names: "reset-admin-password", Operands: "+secret"}}},
		},
	},
	{Names: "influx", Options: "-t|-token=+secret -p=+secret", Traits: SingleDash},
	{
		Names: "nmcli",
		Commands: []Program{
			{
				Names: "device|dev|d",
				Commands: []Program{
					{Names: "wifi", Commands: []Program{{Names: "connect", Operands: "text text +secret"}}},
				},
			},
		},
	},
	{Names: "ConvertTo-SecureString", Operands: "+secret", Traits: SingleDash},
	{Names: "redis-benchmark", Options: "-a=+secret -h= -t="},
	{
		Names:   "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldapcompare",
		Options: "-w=+secret -D= -H= -h= -b= -s= -o= -f=unsure -y=unsure",
	},
	{Names: "ldappasswd", Options: "-w=+secret -s=+secret -a=+secret -D= -H= -h= -y=unsure -T=unsure -t=unsure"},
	{Names: "smbclient rpcclient smbget", Options: "-U|--user=+login -W= -c= -A=unsure"},
	//nolint:misspell // That is the program's name.
	{Names: "mosquitto_pub mosquitto_sub", Options: "-P=+secret -u= -h= -t= -m= -i= -f=unsure"},
	{Names: "ipmitool", Options: "-P=+secret -U= -H= -I= -L= -f=unsure"},
	{
		Names:   "snmpget snmpwalk snmpset snmpbulkwalk",
		Options: "-c=+secret -A=+secret -X=+secret -v= -u= -O= -C= -l= -a= -x=",
	},
	{Names: "rabbitmqadmin", Options: "-p|--password=+secret -u= -H= -V= -c=unsure"},
	{
		Names:    "rabbitmqctl",
		Commands: []Program{{Names: "add_user change_password authenticate_user", Operands: "text +secret"}},
	},
	{
		Names:    "htpasswd",
		Options:  "-n -C= -r=",
		Operands: "unsure text +secret",
		Forms:    []Form{{When: "-n", Operands: "text +secret"}},
	},
	{Names: "useradd usermod", Options: "-p|--password=+secret -c= -d=unsure -g= -G= -k=unsure -s=unsure -u="},
	{Names: "wpa_passphrase", Operands: "text +secret"},
	{Names: "ab", Options: "-A=+login -P=+login -C=+pair -H=+header -T= -p=unsure -u=unsure"},
	{
		Names: "security",
		Commands: []Program{
			{Names: "add-generic-password add-internet-password", Options: "-w=+secret -a= -s= -l="},
			{Names: "create-keychain unlock-keychain", Options: "-p=+secret"},
			{Names: "set-key-partition-list", Options: "-k=+secret -S="},
			{Names: "import", Options: "-P=+secret -k=unsure -T=unsure"},
		},
	},
	{
		Names:  "vault",
		Traits: SingleDash,
		Commands: []Program{
			{
				Names:    "login",
				Options:  "-method= -path= -address=unsure -namespace= -format= -field=",
				Operands: "+secret",
			},
			{Names: "kv", Commands: []Program{{Names: "put patch", Operands: "unsure unsure+pair..."}}},
			{Names: "operator", Commands: []Program{{Names: "unseal", Operands: "+secret"}}},
		},
	},
	{
		Names:  "ngrok",
		Traits: SingleDash,
		Commands: []Program{
			{Names: "authtoken", Operands: "+secret"},
			{Names: "config", Commands: []Program{{Names: "add-authtoken add-api-key", Operands: "+secret"}}},
		},
	},
	{
		Names:  "mc",
		Traits: SingleDash,
		Commands: []Program{
			{Names: "alias", Commands: []Program{{Names: "set", Operands: "text unsure text +secret"}}},
		},
	},
	{Names: "dotnet", Traits: SingleDash, Commands: []Program{{Names: "nuget", Options: "-k=+secret -p=+secret"}}},
}

const mysqlLogin = "-p|--password=?+secret -u|--user= -h|--host= -P|--port= -S|--socket="
