apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  limits: {cpu: 100}
  template:
    spec:
      expireAfter: Never
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: db
spec:
  limits: {cpu: 100}
  template:
    spec:
      expireAfter: Never  # nodevet: ignore[missing-node-ttl] holds the database
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
---
# nodevet: ignore[missing-node-ttl, missing-limits] the whole document
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: lab
spec:
  template:
    spec:
      expireAfter: Never
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: batch
spec:
  limits: {cpu: 100}
  disruption:
    consolidateAfter: 1m
    budgets:
      - nodes: 20%
      - {nodes: "0", schedule: 0 9 * * mon-fri, duration: 8h}
  template:
    spec:
      expireAfter: 336h
      terminationGracePeriod: 1h
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: tuned}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
