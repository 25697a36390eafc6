apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: web
spec:
  role: KarpenterNodeRole-shop
  amiSelectorTerms:
    - alias: al2023@latest
  subnetSelectorTerms:
    - tags: {karpenter.sh/discovery: shop}
  securityGroupSelectorTerms:
    - tags: {karpenter.sh/discovery: shop}
  kubelet:
    kubeReserved:
      memory: 100Mi
  userData: |
    #!/bin/bash
    yum update -y
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
      expireAfter: 24h
      terminationGracePeriod: 1h
      requirements:
        - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r]}
        - {key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ["5"]}
      startupTaints:
        - {key: node.cilium.io/agent-not-ready, effect: NoExecute}
  limits:
    cpu: 400
  disruption:
    consolidateAfter: 5m
    budgets:
      - nodes: 10%
      - {nodes: "0", schedule: 0 8 * * mon-fri, duration: 10h}
