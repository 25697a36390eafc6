resources:
  - ../base
patches:
  - path: long-lived.yaml
