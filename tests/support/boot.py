"""Projects that hold boot code, as `{path: text}`."""

from textwrap import indent

from tests.support.manifests import node_class

AL2, AL2023, BOTTLEROCKET = "al2@latest", "al2023@latest", "bottlerocket@latest"
WINDOWS, CUSTOM = "windows2022@latest", "Custom"
SHEBANG = "#!/bin/bash\n"
FULL_UNIT = (
    "[Service]\nExecStart=/usr/bin/containerd\nKillMode=process\nDelegate=yes\n"
    "OOMScoreAdjust=-999\nTasksMax=infinity\nLimitNOFILE=1048576\nLimitNPROC=infinity\n"
)


def embedded(user_data, image=AL2023, **more):
    """A class with this user data. Indentation in it is kept."""
    ami = "id: ami-0123456789abcdef0" if image == CUSTOM else f"alias: {image}"
    more.setdefault("family", CUSTOM if image == CUSTOM else None)
    return {
        "class.yaml": f"{node_class(ami=ami, **more)}  userData: |2\n{indent(user_data, '    ')}\n"
    }


def script(code, image=AL2023, **more):
    return embedded(f"{SHEBANG}set -e\n{code}", image, **more)


def standalone(code):
    return {"userdata.sh": f"{SHEBANG}{code}\n"}


def launch_template(user_data, ami_type="AL2023_x86_64_STANDARD"):
    """A managed group whose launch template has this expression for user data."""
    return {
        "main.tf": f"""
resource "aws_launch_template" "web" {{
  user_data = {user_data}
}}
resource "aws_eks_node_group" "web" {{
  ami_type = "{ami_type}"
  launch_template {{ id = aws_launch_template.web.id }}
}}
"""
    }


def node_config(spec):
    return f"apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n{indent(spec, '  ')}\n"


def mime(*parts, end="--B--"):
    """Each part is a content type and a body."""
    bodies = "".join(f"--B\nContent-Type: {kind}\n\n{body}\n" for kind, body in parts)
    return f'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n\n{bodies}{end}'


def drop_in(lines, unit="containerd"):
    return {f"{unit}.service.d/10-local.conf": f"[Service]\n{lines}\n"}


def full_unit(without="", unit="containerd"):
    lines = [line for line in FULL_UNIT.splitlines() if not (without and line.startswith(without))]
    return {f"{unit}.service": "\n".join(lines) + "\n"}


def writes(path, content):
    return f"cat > {path} <<'END'\n{content}\nEND\n"


def writes_drop_in(lines, unit="containerd"):
    return writes(f"/etc/systemd/system/{unit}.service.d/10-local.conf", f"[Service]\n{lines}")


def pod_limit(kind, soft):
    limits = f"{{process: {{rlimits: [{{type: {kind}, soft: {soft}, hard: {soft}}}]}}}}"
    return node_config(f"containerd:\n  baseRuntimeSpec: {limits}")
