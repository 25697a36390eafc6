apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: tools, region: eu-west-1, version: "1.33"}
managedNodeGroups:
  - name: builders
    amiFamily: AmazonLinux2023
    preBootstrapCommands:
      - dnf update -y
  # nodevet: ignore[unpinned-package-upgrade] above a list item
  - name: runners
    amiFamily: AmazonLinux2023
    preBootstrapCommands:
      - dnf upgrade -y
