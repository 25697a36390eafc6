apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: api
spec:
  template:
    spec:
      expireAfter: Never
