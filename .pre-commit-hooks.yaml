# Each runs when a commit touches the agent configuration of a project or a standard. See docs/reference/lint.md.
- id: guardrail-lint
  name: guardrail lint
  description: Find the rules, hooks and files that do not do what they say.
  entry: guardrail lint
  args: [.]
  language: golang
  files: &policy |
    (?x)
    (^|/)(\.claude/|\.claude-plugin/|\.mcp\.json$|hooks/hooks\.json$)
    |^(settings\.json$|groups/[^/]+/settings\.json$|(groups/[^/]+/)?tests/.*\.ya?ml$)
  pass_filenames: false

- id: guardrail-test
  name: guardrail test
  description: Check that calls get the verdicts that the policy's tests expect.
  entry: guardrail test
  language: golang
  files: *policy
  pass_filenames: false

- id: guardrail-diff
  name: guardrail diff
  description: Show what the commit changes in the meaning of the policy.
  entry: guardrail diff HEAD
  language: golang
  # It also compares a standard, and a managed folder.
  files: |
    (?x)
    (^|/)(\.claude/|\.claude-plugin/|\.mcp\.json$|hooks/hooks\.json$)
    |settings\.json$
    |(^|/)(managed-settings\.d/|managed-mcp\.json$|groups/)
  pass_filenames: false
  verbose: true
