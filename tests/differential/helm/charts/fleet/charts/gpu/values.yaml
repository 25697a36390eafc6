global:
  labels: {cluster: none, hardware: gpu}
pool:
  limits: {nvidia.com/gpu: 8}
  requirements:
    karpenter.k8s.aws/instance-family: [g6]
