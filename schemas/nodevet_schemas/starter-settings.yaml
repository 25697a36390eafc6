# The settings of nodevet. docs/settings.md in its source lists them all.

# The lowest severity that fails a run: error, warning, note or never.
fail-on: warning

# With your versions, more checks apply.
# kubernetes-version: "1.34"
# karpenter-version: 1.8.2

# Files that are not reported on, as in .gitignore.
# exclude: [archive/**]

# error, warning, note or off, by rule. `nodevet rules` lists them.
# rules:
#   missing-limits: off

# The same for some paths only.
# overrides:
#   - paths: [clusters/prod/**]
#     kubernetes-version: "1.33"
#     rules: {floating-ami: error}
