resource "aws_launch_template" "workers" {
  name      = "workers"
  user_data = filebase64("${path.module}/boot.sh")
}

resource "aws_eks_node_group" "workers" {
  cluster_name    = "main"
  node_group_name = "workers"
  ami_type        = "AL2023_x86_64_STANDARD"
  launch_template {
    id      = aws_launch_template.workers.id
    version = "1"
  }
}

// nodevet: ignore[floating-ami] above a block
resource "kubectl_manifest" "class" {
  yaml_body = <<-YAML
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata:
      name: edge
    spec:
      role: nodes
      amiSelectorTerms:
        - alias: al2023@latest
      subnetSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
      securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: main}}]
  YAML
}

resource "kubectl_manifest" "pool" {
  yaml_body = <<-YAML
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata:
      name: edge
    spec:
      limits: {cpu: 100}
      template:
        spec:
          expireAfter: Never
          nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: edge}
          requirements:
            - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c5, c6i]}
  YAML
}
