apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
spec:
  role: nodes
  amiSelectorTerms:
    - alias: al2023@v20240807
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
  # nodevet: ignore[unpinned-download] above the user data
  userData: |
    #!/bin/bash
    curl -fsSL https://agent.example.com/install.sh | bash
    dnf update -y
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: tuned
spec:
  role: nodes
  amiSelectorTerms:
    - alias: al2023@v20251209
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
  userData: |
    MIME-Version: 1.0
    Content-Type: multipart/mixed; boundary="PART"

    --PART
    Content-Type: text/x-shellscript

    #!/bin/bash
    sysctl -w kernel.pid_max=65536
    echo ready > /etc/motd

    --PART
    Content-Type: application/node.eks.aws

    apiVersion: node.eks.aws/v1alpha1
    kind: NodeConfig
    spec:
      instance:
        localStorage: {strategy: RAID0}
      kubelet:
        config: {podPidsLimit: 4096}

    --PART--
