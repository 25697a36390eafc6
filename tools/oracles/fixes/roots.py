"""A Terraform root with a pool, a node group and other resources."""

from tools.oracles.fixes.faults import LIMITS, WAIT
from tools.oracles.fixes.parts import NODE_CLASS, UNIT, UNIT_TARGET, UNIT_TEXT, Layout, Use

GROUP = "group.tf"  # it holds no value, and OpenTofu is not given it
_POOL = "pool.yaml.tftpl"
_MAIN = f"""\
resource "kubectl_manifest" "pool" {{
  yaml_body = templatefile("${{path.module}}/{_POOL}", {{ idle = local.idle }})
}}
resource "kubectl_manifest" "class" {{
  yaml_body = <<-YAML
{NODE_CLASS}YAML
}}
"""
_GROUP = """\
resource "aws_eks_node_group" "system" {
  ami_type = "CUSTOM"
  launch_template {
    id      = aws_launch_template.system.id
    version = aws_launch_template.system.latest_version
  }
}
"""


def _files(pool: str) -> dict[str, str]:
    return {
        "main.tf": _MAIN,
        "variables.tf": 'variable "idle" { default = "1d" }\nlocals { idle = var.idle }\n',
        _POOL: pool.replace("After: 1d", "After: ${idle}"),
    }


def _group(code: str, more: str = "") -> dict[str, str]:
    template = (
        'resource "aws_launch_template" "system" {\n  user_data = base64encode(<<-EOT\n'
        f"    #!/bin/bash\n    {code}\n    /etc/eks/bootstrap.sh shop\n  EOT\n  )\n}}\n"
    )
    return {"template.tf": template + more, GROUP: _GROUP}


def _server(expression: str) -> dict[str, str]:
    return {"server.tf": f'resource "aws_instance" "db" {{\n  user_data = {expression}\n}}\n'}


def _unit(expression: str, more: str = "", excluded: tuple[str, ...] = ()) -> Use:
    files = _group(f"echo '${{{expression}}}' > {UNIT_TARGET}", more) | {UNIT: UNIT_TEXT}
    return Use(files, sealed=(UNIT,), excluded=excluded)


_IDLE = _server('"janitor --idle ${var.idle}"')
_VALIDATED = """{
  default = "1d"
  validation {
    condition     = endswith(var.idle, "d")
    error_message = "Give days."
  }
}"""
_READ_POOL = f'yamldecode(templatefile("{_POOL}", {{ idle = "1m" }}))'

ROOT = Layout(
    "tofu",
    _POOL,
    _files,
    [[]],
    {
        "variable of the pool alone": Use(_server('"janitor"'), frees=WAIT),
        "variable in a server": Use(_IDLE, WAIT),
        "variable in an excluded server": Use(_IDLE, WAIT, excluded=("server.tf",)),
        "variable from a file in a server": Use(
            _IDLE | {"terraform.tfvars": 'idle = "1d"\n'},
            WAIT,
            edits={"variables.tf": ('default = "1d"', "type = string")},
        ),
        "variable validated": Use(
            ties=WAIT, edits={"variables.tf": ('{ default = "1d" }', _VALIDATED)}
        ),
        "variable in a condition": Use(_server('var.idle == "1d" ? "daily" : "hourly"'), WAIT),
        "local hashed into a group": Use(_group("echo ${md5(local.idle)}"), WAIT),
        "key read by name": Use(_server(f'"cpus ${{{_READ_POOL}.spec.limts.cpu}}"'), LIMITS),
        "pool hashed into a server": Use(_server(f'filemd5("{_POOL}")'), sealed=(_POOL,)),
        "unit as a file": _unit(f'file("${{path.module}}/{UNIT}")'),
        "unit as a template": _unit(f'templatefile("{UNIT}", {{}})'),
        "unit compressed": _unit(f'base64gzip(file("{UNIT}"))'),
        "unit hashed": _unit("filemd5(local.unit)", f'locals {{ unit = "{UNIT}" }}\n'),
        "units hashed by a pattern": _unit(
            'join("", [for one in fileset(path.module, "files/*") : filesha256(one)])'
        ),
        "unit in an excluded group": _unit(
            f'filebase64("{UNIT}")', excluded=("template.tf", GROUP)
        ),
    },
    is_rendered=True,
)
