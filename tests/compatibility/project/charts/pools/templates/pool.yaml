apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ .Release.Name }}
spec:
  limits: {cpu: 100}
  template:
    spec:
      expireAfter: {{ .Values.lifetime }}
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: charted}
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
