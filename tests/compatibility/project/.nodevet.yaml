exclude: [archive/**]
fail-on: error
kubernetes-version: 1.30
karpenter-version: 1.8.2
rules: {missing-limits: warning, stale-ami: off}
overrides:
  - paths: [prod/**]
    kubernetes-version: "1.34"
    karpenter-version: 1.8.1
    rules: {floating-ami: error}
  - paths: [plain/**]
    kubernetes-version: "1.33"
advisories: [policy/advisories.yaml]
policies:
  - id: team-label
    kind: [NodePool]
    severity: note
    require: object.metadata.name != 'web' || has(object.metadata.labels)
    at: metadata.name
    message: The pool names its team.
    help: Add the label.
