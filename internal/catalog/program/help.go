package program

// helpTools print their help, and do nothing else, when --help follows any of their subcommands. Most
// have no row, since their options need no grammar.
const helpTools = `alembic ansible ansible-playbook argocd atlas cdk changeset createdb dbmate dbt diesel doctl
	drizzle-kit dropdb dropuser eas eksctl firebase flux flyctl heroku knex lerna mongosh netlify pg_dump pg_restore
	prisma sam semantic-release sequelize serverless sqlx supabase twine typeorm vercel wrangler`

// AnswersHelp reports whether the program is one of those that take a last --help at any depth.
func (inv *Invocation) AnswersHelp() bool { return Lists(helpTools, inv.Name) }
