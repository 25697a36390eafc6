- id: nodevet
  name: nodevet
  description: Checks the node configuration that the changed files take part in
  entry: nodevet check
  language: python
  additional_dependencies: [".[cel]"]
  require_serial: true
  # By name, as pre-commit knows no type for units and templates. A script may have no extension.
  files: &inputs |
    (?xi)
      \.(ya?ml|json|toml|tf|tofu|tfvars|hcl|sh|bash|ps1|txt|mime|cfg)$
    | \.(conf|env|service|socket|timer)$
    | \.(tpl|tftpl|tmpl|j2|jinja|gotmpl|envsubst|in)$ | [-_.]template$
    | (^|/)\.?[^./]+$

- id: nodevet-fix
  name: nodevet --fix
  description: Like nodevet, and applies the fixes that replace no node
  entry: nodevet check --fix
  language: python
  additional_dependencies: [".[cel]"]
  require_serial: true
  files: *inputs

- id: nodevet-all
  name: nodevet (whole tree)
  description: Checks the whole tree on every commit, including one that only deletes files
  entry: nodevet check
  language: python
  additional_dependencies: [".[cel]"]
  pass_filenames: false
  always_run: true
