package starter

import (
	"github.com/guardrail/guardrail/internal/config/block"
	"github.com/guardrail/guardrail/internal/config/rule"
)

// A stack allows the commands that build and check the project. Where the words that follow
// are further tasks, as with Maven and Gradle, it allows no such words.
var stacks = []pack{
	{
		name:    "go",
		markers: []string{"go.mod", "go.work"},
		allow: []tested{
			{"Bash(go build *)", "go build ./..."},
			{"Bash(go test *)", "go test -race ./..."},
			{"Bash(go vet *)", "go vet ./..."},
			{"Bash(go fmt *)", "go fmt ./..."},
			{"Bash(go doc *)", "go doc net/http"},
			{"Bash(go list *)", "go list ./..."},
			{"Bash(go tool cover *)", "go tool cover -func cover.out"},
			{"Bash(go mod tidy)", "go mod tidy"},
			{"Bash(gofmt *)", "gofmt -l ."},
			{"Bash(golangci-lint run *)", "golangci-lint run"},
		},
		entries: []entry{{
			verdict: rule.Ask,
			rules: []tested{
				{"Bash(go test -exec *)", "go test -exec ./wrap ./..."},
				{"Bash(go test -toolexec *)", "go test -toolexec ./wrap ./..."},
				{"Bash(go build -toolexec *)", "go build -toolexec=./wrap"},
				{"Bash(go list -toolexec *)", "go list -export -toolexec ./wrap"},
				{"Bash(go vet -toolexec *)", "go vet -toolexec ./wrap"},
				{"Bash(go vet -vettool *)", "go vet -vettool=./wrap ./..."},
			},
			reason: "This option runs another program.",
		}},
	},
	{
		name:    "npm",
		runner:  "npm",
		markers: []string{"package.json"},
		rivals:  []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"},
		allow: []tested{
			{"Bash(npm test *)", "npm test"},
		},
	},
	{
		name:    "pnpm",
		runner:  "pnpm",
		markers: []string{"pnpm-lock.yaml"},
		allow: []tested{
			{"Bash(pnpm test *)", "pnpm test"},
		},
	},
	{
		name:    "yarn",
		runner:  "yarn",
		markers: []string{"yarn.lock"},
		allow: []tested{
			{"Bash(yarn test *)", "yarn test"},
		},
	},
	{
		name:    "bun",
		runner:  "bun",
		markers: []string{"bun.lock", "bun.lockb"},
		allow: []tested{
			{"Bash(bun test *)", "bun test"},
		},
	},
	{
		name:    "python",
		markers: []string{"pyproject.toml", "setup.py", "requirements*.txt"},
		rivals:  []string{"uv.lock", "poetry.lock"},
		allow: []tested{
			{"Bash(pytest *)", "pytest -x"},
			{"Bash(python -m pytest *)", "python -m pytest -x"},
			{"Bash(python3 -m pytest *)", "python3 -m pytest -x"},
			{"Bash(ruff check *)", "ruff check ."},
			{"Bash(ruff format *)", "ruff format ."},
			{"Bash(mypy *)", "mypy src"},
		},
	},
	{
		name:    "uv",
		markers: []string{"uv.lock"},
		allow: []tested{
			{"Bash(uv run pytest *)", "uv run pytest -x"},
			{"Bash(uv run ruff check *)", "uv run ruff check ."},
			{"Bash(uv run ruff format *)", "uv run ruff format ."},
			{"Bash(uv run mypy *)", "uv run mypy src"},
		},
	},
	{
		name:    "poetry",
		markers: []string{"poetry.lock"},
		allow: []tested{
			{"Bash(poetry run pytest *)", "poetry run pytest -x"},
			{"Bash(poetry run ruff check *)", "poetry run ruff check ."},
			{"Bash(poetry run ruff format *)", "poetry run ruff format ."},
			{"Bash(poetry run mypy *)", "poetry run mypy src"},
		},
	},
	{
		name:    "rust",
		markers: []string{"Cargo.toml"},
		allow: []tested{
			{"Bash(cargo build *)", "cargo build"},
			{"Bash(cargo check *)", "cargo check"},
			{"Bash(cargo test *)", "cargo test"},
			{"Bash(cargo clippy *)", "cargo clippy"},
			{"Bash(cargo fmt *)", "cargo fmt --check"},
		},
	},
	{
		name:    "maven",
		markers: []string{"pom.xml"},
		allow: []tested{
			{"Bash(mvn compile)", "mvn compile"},
			{"Bash(mvn test)", "mvn test"},
			{"Bash(mvn verify)", "mvn verify"},
		},
	},
	{
		name:    "gradle",
		markers: []string{"build.gradle", "build.gradle.kts"},
		allow: []tested{
			{"Bash(./gradlew build)", "./gradlew build"},
			{"Bash(./gradlew test)", "./gradlew test"},
			{"Bash(./gradlew check)", "./gradlew check"},
		},
	},
	{
		name:    "ruby",
		markers: []string{"Gemfile"},
		allow: []tested{
			{"Bash(bundle exec rspec *)", "bundle exec rspec spec"},
			{"Bash(bundle exec rubocop *)", "bundle exec rubocop"},
		},
	},
	{
		name:    "php",
		runner:  "composer",
		markers: []string{"composer.json"},
		allow: []tested{
			{"Bash(vendor/bin/phpunit *)", "vendor/bin/phpunit tests"},
			{"Bash(composer validate)", "composer validate"},
		},
	},
	{
		name:    "dotnet",
		markers: []string{"*.sln", "*.slnx", "*.csproj", "*.fsproj"},
		allow: []tested{
			{"Bash(dotnet build *)", "dotnet build"},
			{"Bash(dotnet test *)", "dotnet test"},
		},
	},
	{
		name:    "terraform",
		markers: []string{"*.tf"},
		allow: []tested{
			{"Bash(terraform fmt *)", "terraform fmt -check"},
			{"Bash(terraform validate *)", "terraform validate"},
		},
	},
	{name: "make", runner: "make", markers: []string{"Makefile", "makefile", "GNUmakefile"}},
	{name: "just", runner: "just", markers: []string{"justfile", "Justfile", ".justfile"}},
	{name: "task", runner: "task", markers: []string{"[Tt]askfile.yml", "[Tt]askfile.yaml"}},
	{name: "mise", runner: "mise", markers: []string{"mise.toml", ".mise.toml", "mise-tasks", ".mise-tasks", ".mise"}},
	{
		name:    "repository",
		markers: []string{".git"},
		allow: []tested{
			{"Bash(git add *)", "git add -A"},
			{"Bash(git commit *)", "git commit -m 'Fix the parser'"},
			{"Bash(git checkout -b *)", "git checkout -b fix-parser"},
			{"Bash(git switch -c *)", "git switch -c fix-parser"},
			{"Bash(git fetch)", "git fetch"},
			{"Bash(git fetch origin)", "git fetch origin"},
			// Claude Code still holds it to the working directories.
			{"Bash(mkdir *)", "mkdir -p docs/guides"},
		},
		entries: []entry{{
			verdict: rule.Allow,
			rules: []tested{
				{"Bash(gh *)", "gh api repos/acme/app/pulls/1/comments"},
				{"Bash(glab *)", "glab mr list"},
				{"Bash(docker *)", "docker compose ps"},
				{"Bash(npm *)", "npm outdated"},
			},
			// Even a read sends its words to the server, so it must be the usual one.
			except: []string{
				"Bash(* api *://*)", "Bash(* --hostname *)", "Bash(* --hostname=*)",
				"Bash(docker -H*)", "Bash(docker --host*)",
				"Bash(npm *://*)", "Bash(npm *registry*)",
			},
			does: []string{block.ReadOnly},
		}, {
			verdict: rule.Allow,
			rules:   []tested{{"Bash(git fetch origin *)", "git fetch origin main"}},
			// An option could name a program to run, and a colon a branch to overwrite.
			except: []string{"Bash(git fetch origin -*)", "Bash(git fetch origin * -*)", "Bash(git fetch *:* *)"},
		}},
	},
}
