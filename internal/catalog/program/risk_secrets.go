package program

// secretRisks holds the programs that print the environment, load it, or keep credentials.
var secretRisks = []Risks{
	{Names: "env printenv", Reveals: []Risk{{Check: IfEnvironment}}},
	{Names: "set declare export compgen", Reveals: []Risk{{Check: IfVariables}}},
	{Names: "ps", Reveals: []Risk{{Check: IfProcesses}}},
	{Names: "envsubst", Reveals: []Risk{{Check: IfTemplate}}},
	{Names: "launchctl", Reveals: []Risk{{Commands: "getenv/*", Check: IfNamed}}},
	{
		Names: "git",
		Reveals: []Risk{
			{Commands: "remote/.", Needs: "-v", Check: IfGitConfig, Hint: "`git remote` lists the names alone"},
			{Commands: "config remote/get-url|show", Check: IfGitConfig, Hint: "ask for one other setting by name"},
			{Commands: "credential/fill credential-*/get", What: "a stored password", Fields: "password"},
		},
	},
	{
		Names: "gh glab",
		Reveals: []Risk{
			{Commands: "auth/token auth/git-credential/get", What: aToken, Hint: "`auth status` checks the login"},
			{Commands: "auth/status", Needs: "-t --show-token", What: aToken, Hint: "leave out `--show-token`"},
			{Commands: "config/get/*", Check: IfNamed},
		},
	},
	{Names: "npm", Reveals: []Risk{{Commands: "token/create", What: aToken}}},

	{
		Names: "pip",
		Reveals: []Risk{
			{Commands: "config/list|debug", Prints: "~/.config/pip/pip.conf ~/.pip/pip.conf /etc/pip.conf"},
		},
	},
	{Names: "hf huggingface-cli", Reveals: []Risk{{Commands: "auth/token", What: aToken}}},
	{Names: "stripe", Reveals: []Risk{{Commands: "config", Needs: "--list", Prints: "~/.config/stripe/config.toml"}}},
	{Names: "argocd", Reveals: []Risk{{Commands: "admin/initial-password account/generate-token", What: aToken}}},
	{Names: "wg", Reveals: []Risk{{Commands: "showconf show/*/private-key|dump", What: "a private key"}}},
	{
		Names:   "nmcli",
		Reveals: []Risk{{Needs: "--show-secrets", What: aSecret}, {Commands: "**/show-password", What: aSecret}},
	},
	{Names: "getent", Reveals: []Risk{{Commands: "shadow", Prints: "/etc/shadow"}}},

	// Stores of secrets.
	{
		Names: "vault bao",
		Reveals: []Risk{
			{Commands: "kv/get read", Except: "read/sys*", What: aSecret, Fields: "data/data/*"},
			{
				Commands: "print/token token/create|lookup",
				Unless:   "-accessor",
				What:     aToken,
				Fields:   "data/id auth/token",
			},
		},
	},
	{
		Names: "op",
		Reveals: []Risk{
			{Commands: "read inject document/get", Unless: "-o --out-file", What: aSecret},
			{Commands: "item/get", Needs: "--reveal --otp --format=json", What: aSecret},
		},
		Loads: &Loads{Store: true, Needs: "--no-masking"},
	},
	{
		Names: "pass gopass passage",
		Reveals: []Risk{
			{
				Commands: "*",
				Except: `ls|list|find|search|init|insert|add|edit|rm|remove|delete
					mv|rename|cp|copy|git|version|sync`,
				Unless: "-c --clip",
				What:   aSecret,
			},
		},
	},
	{
		Names: "bw bws rbw lpass keepassxc-cli",
		Reveals: []Risk{
			{
				Commands: "get|show|export list/items secret/get|list",
				Except:   "get/username|uri|folder|template",
				Unless:   "--output",
				What:     aSecret,
			},
		},
	},
	{
		Names: "security",
		Reveals: []Risk{
			{
				Commands: "find-generic-password|find-internet-password",
				Needs:    "-w -g",
				What:     "a password of the keychain",
			},
			{Commands: "dump-keychain", Needs: "-d", What: "the passwords of the keychain"},
		},
	},
	{Names: "secret-tool keyring", Reveals: []Risk{{Commands: "lookup|search|get", What: "a password of the keyring"}}},
	{
		Names:   "docker-credential-desktop docker-credential-osxkeychain docker-credential-pass",
		Reveals: []Risk{{Commands: "get", What: "a stored password"}},
	},
	{
		Names: "doppler infisical",
		Reveals: []Risk{
			{Commands: "secrets/. export", Unless: "--only-names", What: "the stored secrets", Fields: "="},
			{Commands: "secrets/download", Needs: "--no-file", What: "the stored secrets", Fields: "="},
			{Commands: "secrets/get/* configure/get/*", Check: IfNamed},
		},
		Loads: &Loads{Store: true},
	},
	{
		Names:   "chamber aws-vault",
		Reveals: []Risk{{Commands: "read|export|env", What: aSecret}},
		Loads:   &Loads{Store: true},
	},
	{
		Names: "sops",
		Reveals: []Risk{
			{Needs: "-d --decrypt", Unless: "-i --in-place --output", What: "the decrypted file", Fields: "="},
			{Commands: "decrypt", Unless: "-i --in-place --output", What: "the decrypted file", Fields: "="},
		},
	},
	{
		Names: "ansible-vault",
		Reveals: []Risk{
			{Commands: "view", What: "the decrypted file", Fields: "="},
			{Commands: "decrypt", Needs: "--output=-", What: "the decrypted file", Fields: "="},
		},
	},
	{
		Names: "gpg age",
		Reveals: []Risk{
			{
				Needs:  "--export-secret-keys --export-secret-key --export-secret-subkeys",
				Unless: "-o",
				What:   "a private key",
			},
			{
				Commands: "**/*secret*|*cred*|*passw*|*token*|*.env*|*key*",
				Needs:    "-d --decrypt",
				Unless:   "-o",
				What:     "the decrypted file",
				Fields:   "=",
			},
		},
	},

	// These load files of variables.
	{Names: "uv uvx node tsx deno", Loads: &Loads{Options: "--env-file --env-file-if-exists"}},
	{Names: "bun", Loads: &Loads{Options: "--env-file", Default: ".env .env.development .env.local"}},
	{Names: "pipenv env-cmd", Loads: &Loads{Options: "-f", Default: ".env"}},
	{
		Names:   "mise",
		Reveals: []Risk{{Commands: "env|e set/.", Check: IfMise}, {Commands: "token", What: aToken}},
	},
	{
		Names:   "direnv",
		Reveals: []Risk{{Commands: "export|dump", Prints: ".envrc"}, {Commands: "dotenv", Prints: ".env"}},
		Loads:   &Loads{Default: ".envrc .env"},
	},
	{
		Names: "dotenv dotenvx",
		Reveals: []Risk{
			{Commands: "list get/.", Prints: ".env"},
			{Commands: "get/*", Check: IfNamed},
			{Needs: "-p", Commands: ".", Check: IfEnvironment},
		},
		Loads: &Loads{Options: "-e -f --env-file", Default: ".env"},
	},
}
