global:
  labels: {cluster: larch}
tags: {serving: false}
training:
  enabled: true
  pool: {ttl: 48h}
base:
  limits: {cpu: 100, memory: 400Gi}
  requirements:
    kubernetes.io/arch: [amd64]
pools:
  web: {ttl: 168h}
  batch:
    limits: {cpu: 2000000}
userData: |
  #!/bin/bash
  echo {{ .Release.Name }} "$HOSTNAME" > /etc/motd
