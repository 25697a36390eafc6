apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: old
spec:
  limits: {cpu: 100}
  template:
    spec:
      expireAfter: Never
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
