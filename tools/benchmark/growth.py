"""Writes projects that grow in one direction, to show that time grows linearly with it."""

from tools.benchmark.manifests import SHELL, node_class, node_pool
from tools.benchmark.repository import HARMLESS_COMMAND, PINNED_IMAGE, Repository
from tools.benchmark.terraform import CLUSTER_MODULE

UPGRADE = "dnf update -y"
# Each writer plants its finding last, where a scan that stops at a limit would miss it.


def _objects(repo: Repository) -> str:
    script = f"  userData: |\n    #!/bin/bash\n    {HARMLESS_COMMAND}\n"
    return f"{node_pool(repo.rng, 'web')}---\n{node_class(repo.rng, 'web', 'prod', False)}{script}"


def write_overlays(repo: Repository, count: int) -> None:
    repo.write("base/nodes.yaml", _objects(repo))
    repo.write("base/kustomization.yaml", "resources: [nodes.yaml]\n")
    for index in range(count):
        path = f"env-{index:05}/kustomization.yaml"
        command = UPGRADE if index == count - 1 else f"mkdir /data/{index}"
        repo.write(
            path,
            "resources: [../base]\npatches:\n  - target: {kind: EC2NodeClass}\n    patch: |\n"
            "      - op: replace\n        path: /spec/userData\n        value: |\n"
            f"          #!/bin/bash\n          {command}\n",
        )
    repo.plant(path, "unpinned-package-upgrade")


def write_releases(repo: Repository, count: int) -> None:
    repo.write("Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 1.0.0\n")
    repo.write("values.yaml", f"command: {HARMLESS_COMMAND}\n")
    template = _objects(repo).replace(HARMLESS_COMMAND, "{{ .Values.command }}")
    repo.write("templates/nodes.yaml", template)
    for index in range(count):
        path = f"values-{index:05}.yaml"
        repo.write(path, f"command: {UPGRADE if index == count - 1 else f'mkdir /data/{index}'}\n")
    repo.plant(path, "unpinned-package-upgrade")


def write_tfvars(repo: Repository, count: int) -> None:
    repo.write("main.tf", CLUSTER_MODULE)
    for index in range(count):
        path = f"env-{index:05}.tfvars"
        alias = "al2023@latest" if index == count - 1 else PINNED_IMAGE
        repo.write(path, f'name = "env-{index}"\nalias = "{alias}"\n')
    repo.plant(path, "floating-ami")


def write_user_data(repo: Repository, count: int) -> None:
    lines = ["#!/bin/bash"]
    while len(lines) < count:
        lines += repo.rng.choice(SHELL).format(n=len(lines), team="web").split("\n")
    script = "".join(f"    {line}\n" for line in [*lines, UPGRADE])
    repo.write("class.yaml", f"{node_class(repo.rng, 'web', 'prod', False)}  userData: |\n{script}")
    repo.plant("class.yaml", "unpinned-package-upgrade")
