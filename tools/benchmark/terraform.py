"""Writes Terraform roots that call shared modules, mostly for hosts that are no nodes."""

from tools.benchmark.repository import (
    HARMLESS_COMMAND,
    PINNED_IMAGE,
    ROLES,
    STAGES,
    TEAMS,
    Form,
    Repository,
)

ROOTS_PER_APPLICATION = 10  # one root in so many applies Kubernetes objects
HOSTS_PER_ROOT = 5

HOSTS_MODULE = """\
variable "hosts" {}
variable "buckets" {}
variable "tags" {}

module "host" {
  for_each  = var.hosts
  source    = "git::https://git.example.com/modules/instance.git?ref=v2.0.0"
  name      = each.key
  user_data = templatefile("${path.module}/user-data/host.sh.tftpl", each.value)
  tags      = merge(var.tags, each.value.tags)
}

module "bucket" {
  for_each = var.buckets
  source   = "git::https://git.example.com/modules/bucket.git?ref=v7.1.0"
  name     = each.key
  tags     = merge(var.tags, each.value.tags)
}

module "dashboard" {
  for_each = merge(var.hosts, var.buckets)
  source   = "git::https://git.example.com/modules/dashboard.git?ref=v1.4.0"
  name     = each.key
}
"""
HOST_SCRIPT = """\
#!/bin/bash
yum update -y
%{ for key, value in settings ~}
echo "${key}=${value}" >> /etc/environment
%{ endfor ~}
"""
HOSTS_ROOT = """\
locals {
  stage = local.stages[terraform.workspace]
  stages = {
@@stages
  }
}

module "hosts" {
  source  = "../../modules/hosts"
  hosts   = { for name, host in local.hosts : name => merge(host, local.stage) }
  buckets = { for name, host in local.hosts : "${name}-logs" => merge(host, local.stage) }
  tags    = { team = "@@team" }
}
"""
STAGE = '    @@stage = { tags = { stage = "@@stage" } }'
HOST = """\
    @@role = {
      instance_type = "m6i.large"
      settings = {
@@settings
      }
    }
"""
FIREWALL_RULE = """\
resource "aws_vpc_security_group_ingress_rule" "rule_@@index" {
  description       = "Lets @@peer in"
  security_group_id = aws_security_group.main.id
  cidr_ipv4         = "10.@@subnet.0.0/16"
  ip_protocol       = "tcp"
  from_port         = @@port
  to_port           = @@port
  tags              = merge(local.stage.tags, { peer = "@@peer" })
}
"""
APPLICATION_MODULE = """\
variable "name" {}
variable "env" {}
variable "spot" {}
variable "debug" {}

locals {
  env = [for key, value in var.env : { name = key, value = value }]
  pod = {
    nodeSelector = { "karpenter.sh/capacity-type" = var.spot ? "spot" : "on-demand" }
    containers = [
      for role in ["main", "sidecar"] : {
        name  = role
        image = "example.com/${var.name}-${role}:1.0.0"
        args  = var.debug ? ["--verbose"] : []
        env   = local.env
      }
    ]
  }
}

resource "kubectl_manifest" "deployment" {
  yaml_body = yamlencode({
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = var.name }
    spec = {
      selector = { matchLabels = { app = var.name } }
      template = { metadata = { labels = { app = var.name } }, spec = local.pod }
    }
  })
}

resource "kubectl_manifest" "pipeline" {
  yaml_body = yamlencode({
    apiVersion = "pipelines.example.com/v1"
    kind       = "Pipeline"
    metadata   = { name = var.name }
    spec       = { steps = [local.pod, local.pod] }
  })
}
"""
APPLICATION_INPUTS = 'variable "spot" {}\nvariable "debug" {}\n'
APPLICATION_CALL = """
module "@@role" {
  source = "../../modules/application"
  name   = "@@role"
  spot   = var.spot
  debug  = var.debug
  env = {
@@env
  }
}
"""
CLUSTER_MODULE = """\
variable "name" {}
variable "alias" {}
variable "script" {}

resource "aws_eks_cluster" "this" {
  name    = var.name
  version = "1.33"
}

resource "aws_launch_template" "system" {
  name      = "${var.name}-system"
  user_data = base64encode(var.script)
}

resource "aws_eks_node_group" "system" {
  cluster_name = aws_eks_cluster.this.name
  ami_type     = "AL2023_x86_64_STANDARD"
  launch_template {
    id      = aws_launch_template.system.id
    version = aws_launch_template.system.latest_version
  }
}

resource "kubectl_manifest" "node_class" {
  yaml_body = yamlencode({
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = "general" }
    spec = {
      role                       = "nodes-${var.name}"
      amiSelectorTerms           = [{ alias = var.alias }]
      subnetSelectorTerms        = [{ tags = { "karpenter.sh/discovery" = var.name } }]
      securityGroupSelectorTerms = [{ tags = { "karpenter.sh/discovery" = var.name } }]
    }
  })
}
"""
CLUSTER_ROOT = """\
module "cluster" {
  source = "../../modules/cluster"
  name   = "@@stage"
  alias  = "@@alias"
  script = file("${path.module}/boot.mime")
}
"""
NODE_SCRIPT = """\
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="//"

--//
Content-Type: text/x-shellscript

#!/bin/bash
@@command
--//--
"""


def write_hosts_root(repo: Repository, folder: str, team: str) -> None:
    rng = repo.rng
    stages = "\n".join(Form(STAGE).substitute(stage=stage) for stage in STAGES)
    repo.write(f"{folder}/main.tf", HOSTS_ROOT, team=team, stages=stages)
    hosts = "".join(
        Form(HOST).substitute(role=role, settings=repo.settings(12, '        @@key = "@@value"'))
        for role in rng.sample(ROLES, HOSTS_PER_ROOT)
    )
    repo.write(f"{folder}/hosts.tf", "locals {\n  hosts = {\n@@hosts  }\n}\n", hosts=hosts)
    repo.write(f"{folder}/network.tf", 'resource "aws_security_group" "main" {}\n')
    for role in rng.sample(ROLES, 4):
        rules = (
            Form(FIREWALL_RULE).substitute(
                index=f"{role}_{index}",
                peer=rng.choice(TEAMS),
                subnet=rng.randint(0, 255),
                port=rng.randint(1024, 9999),
            )
            for index in range(rng.randint(8, 16))
        )
        repo.write(f"{folder}/firewall-{role}.tf", "\n".join(rules))


def write_application_root(repo: Repository, folder: str) -> None:
    calls = (
        Form(APPLICATION_CALL).substitute(role=role, env=repo.settings(12, '    @@key = "@@value"'))
        for role in repo.rng.sample(ROLES, 3)
    )
    repo.write(f"{folder}/main.tf", APPLICATION_INPUTS + "".join(calls))


def write_clusters(repo: Repository) -> None:
    repo.write("modules/cluster/main.tf", CLUSTER_MODULE)
    for stage in STAGES:
        alias = "al2023@latest" if stage == "dev" else PINNED_IMAGE
        command = "yum update -y" if stage == "prod" else HARMLESS_COMMAND
        repo.write(f"clusters/{stage}/main.tf", CLUSTER_ROOT, stage=stage, alias=alias)
        repo.write(f"clusters/{stage}/boot.mime", NODE_SCRIPT, command=command)
    repo.plant("clusters/dev/main.tf", "floating-ami")
    repo.plant("clusters/prod/boot.mime", "unpinned-package-upgrade")


def write_terraform(repo: Repository, count: int) -> None:
    write_clusters(repo)
    repo.write("modules/hosts/main.tf", HOSTS_MODULE)
    repo.write("modules/hosts/user-data/host.sh.tftpl", HOST_SCRIPT)  # no node's, so no finding
    repo.write("modules/application/main.tf", APPLICATION_MODULE)
    for index in range(count):
        team = TEAMS[index % len(TEAMS)]
        if index % ROOTS_PER_APPLICATION:
            write_hosts_root(repo, f"accounts/{team}-{index:03}", team)
        else:
            write_application_root(repo, f"applications/{team}-{index:03}")
