apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: jobs
spec:
  interval: 10m
  chart:
    spec:
      chart: ./charts/pools
      sourceRef: {kind: GitRepository, name: flux-system}
  values:
    lifetime: Never
    ami: al2023@latest
