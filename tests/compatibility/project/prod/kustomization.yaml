resources: [../base]
namespace: prod
patches:
  - path: api.yaml
  - path: queue.yaml
