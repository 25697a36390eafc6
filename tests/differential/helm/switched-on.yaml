# Switches on the node objects of three public charts that render none by default.
karpenter-crds:
  enabled: true
  selectorTag: larch
  gpu: {enabled: true}
  jupyter: {enabled: true}
  secondary: {enabled: true}
  workflow: {enabled: true}
nodePool:
  default:
    enabled: true
    labels: {team: web}
    nodeClassRef: {name: default}
    taints: [{key: web, effect: NoSchedule}]
    requirements: [{key: kubernetes.io/arch, operator: In, values: [arm64]}]
    disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 1m, budgets: [{nodes: "10%"}]}
ec2NodeClass:
  default:
    enabled: true
    amiFamily: AL2023
    role: larch
    amiSelectorTerms: [{alias: al2023@v20260714}]
    subnetSelectorTerms: [{tags: {karpenter.sh/discovery: larch}}]
    securityGroupSelectorTerms: [{id: sg-1}]
    kubelet: {maxPods: 58}
    userData: |
      #!/bin/bash
      echo "$HOSTNAME" > /etc/motd
ec2NodeClasses:
  web:
    role: larch
    amiSelectorTerms: [{alias: bottlerocket@1.50.0}]
    subnetSelectorTerms: [{id: subnet-1}]
    securityGroupSelectorTerms: [{id: sg-1}]
nodePools:
  web:
    limits: {cpu: 1000000}
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: web}
        requirements: [{key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ["5"]}]
