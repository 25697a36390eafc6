# nodevet: ignore[missing-node-ttl] at the top of a patch
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: queue
spec:
  template:
    spec:
      expireAfter: Never
