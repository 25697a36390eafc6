resources:
  - web.yaml
  - batch.yaml
