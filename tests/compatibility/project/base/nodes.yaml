apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: api
spec:
  limits: {cpu: 100}
  template:
    spec:
      expireAfter: 720h
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: shared}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: queue
spec:
  limits: {cpu: 100}
  template:
    spec:
      expireAfter: 720h
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: shared}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: shared
spec:
  role: nodes
  amiSelectorTerms:
    - alias: al2023@latest
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
