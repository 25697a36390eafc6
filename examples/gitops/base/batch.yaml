apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: batch
spec:
  role: KarpenterNodeRole-shop
  amiSelectorTerms:
    - alias: bottlerocket@v1.13.4
  subnetSelectorTerms:
    - tags: {karpenter.sh/discovery: shop}
  securityGroupSelectorTerms:
    - tags: {karpenter.sh/discovery: shop}
  kubelet:
    evictionHard: {memory.available: 500Mi, nodefs.available: 10%}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: batch
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: batch}
      expireAfter: 24h
      terminationGracePeriod: 1h
      requirements:
        - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r]}
        - {key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ["5"]}
      taints:
        - {key: example.com/batch, effect: NoSchedule}
  limits:
    cpu: 1000
