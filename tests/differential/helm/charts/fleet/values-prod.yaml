global:
  labels: {stage: prod}
tags: {serving: true}
training:
  pool: {limits: null}
serving:
  global:
    labels: {cluster: loses, own: kept}
pools:
  batch: null
  web:
    requirements:
      kubernetes.io/arch: [arm64]
