enabled: true
limits: {cpu: 4}
exports:
  disk: {size: 80Gi}
