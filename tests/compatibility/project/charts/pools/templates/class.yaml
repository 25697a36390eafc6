apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: charted
spec:
  role: nodes
  {{/* nodevet: ignore[floating-ami] in a template */}}
  amiSelectorTerms:
    - alias: {{ .Values.ami }}
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
