"""Writes plain manifests: Karpenter v1 objects, alone or among workloads."""

from random import Random

from tools.benchmark.repository import TEAMS, Repository

PER_CLUSTER = 20  # Karpenter files in one cluster's folder
ALIASES = ("al2023@v20250915", "al2023@v20251023", "al2023@v20251103", "al2023@latest")
SHELL = (
    "sysctl -w net.core.somaxconn={n}",
    'echo "fs.inotify.max_user_watches={n}" >> /etc/sysctl.d/90-{team}.conf',
    "mkdir -p /var/lib/{team}/{n} && chmod 0750 /var/lib/{team}/{n}",
    "dnf install -y jq nvme-cli 2>&1 | tee -a /var/log/{team}-{n}.log",
    'FREE_{n}="$(df --output=avail /var | tail -n 1)"',
    "if [ ! -f /etc/{team}/{n}.conf ]; then\n  touch /etc/{team}/{n}.conf\nfi",
    'for dev in /dev/nvme*n1; do\n  blockdev --setra {n} "$dev" || true\ndone',
    "cat <<'EOF' > /etc/systemd/system/{team}.service.d/{n}.conf\n"
    "[Service]\nLimitNOFILE={n}\nEOF\nsystemctl daemon-reload",
)


def user_data(rng: Random, team: str) -> str:
    """Return a userData block holding 20-60 lines of shell."""
    lines, wanted = ["#!/bin/bash", "set -euo pipefail"], rng.randint(20, 56)
    while len(lines) < wanted:
        lines += rng.choice(SHELL).format(n=rng.randint(1024, 65535), team=team).split("\n")
    return "  userData: |\n" + "".join(f"    {line}\n" for line in lines)


def node_class(rng: Random, name: str, cluster: str, scripted: bool) -> str:
    team = rng.choice(TEAMS)
    return f"""apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: {name}
spec:
  role: KarpenterNodeRole-{cluster}
  amiSelectorTerms:
    - alias: {rng.choice(ALIASES)}
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: {cluster}
  securityGroupSelectorTerms:
    - id: sg-{rng.getrandbits(68):017x}
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs:
        volumeSize: {rng.randint(40, 500)}Gi
        volumeType: gp3
        encrypted: true
  tags:
    team: {team}
{user_data(rng, team) if scripted else ""}"""


def node_pool(rng: Random, name: str) -> str:
    requirements = (
        ("kubernetes.io/arch", "In", [rng.choice(("amd64", "arm64"))]),
        ("karpenter.sh/capacity-type", "In", rng.sample(("spot", "on-demand"), rng.randint(1, 2))),
        ("karpenter.k8s.aws/instance-category", "In", rng.sample("cmr", rng.randint(2, 3))),
        ("karpenter.k8s.aws/instance-generation", "Gt", [str(rng.randint(3, 6))]),
    )
    terms = "".join(
        f"        - key: {key}\n          operator: {operator}\n          values: {values}\n"
        for key, operator, values in requirements
    )
    return f"""apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {name}
spec:
  template:
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: {name}
      expireAfter: {rng.choice(("168h", "336h", "720h", "720h", "Never"))}
      terminationGracePeriod: {rng.randint(1, 48)}h
      requirements:
{terms}  limits:
    cpu: "{rng.randint(100, 4000)}"
  disruption:
    consolidationPolicy: WhenEmptyOrUnderutilized
    consolidateAfter: {rng.randint(1, 30)}m
    budgets:
      - nodes: {rng.randint(5, 30)}%
"""


def manifest(rng: Random, name: str, team: str) -> str:
    """Return a workload or a ConfigMap, grown with settings to 1-6 KB."""
    kind = rng.choice(("Deployment", "Deployment", "DaemonSet", "ConfigMap"))
    text = f"kind: {kind}\nmetadata:\n  name: {name}\n  namespace: {team}\n"
    if kind == "ConfigMap":
        text, entry = f"apiVersion: v1\n{text}data:\n", "  {}: {}\n"
    else:
        entry = "            - name: {}\n              value: {}\n"
        # Real workloads mention Karpenter too, which a byte prefilter has to cope with.
        label = "karpenter.sh/nodepool" if rng.random() < 0.1 else "example.com/team"
        text = f"apiVersion: apps/v1\n{text}" + (
            f"spec:\n  selector:\n    matchLabels:\n      app: {name}\n"
            f"  template:\n    metadata:\n      labels:\n        app: {name}\n"
            f"    spec:\n      nodeSelector:\n        {label}: {team}\n      containers:\n"
            f"        - name: app\n          image: example.com/{name}:1.{rng.randint(0, 99)}.0\n"
            f"          resources:\n            requests:\n"
            f"              cpu: {rng.randint(1, 20) * 50}m\n          env:\n"
        )
    size = rng.randint(1024, 6000)
    while len(text) < size:
        peer = rng.choice(TEAMS)
        text += entry.format(f"{peer.upper()}_URL_{len(text)}", f"http://{peer}.{team}.svc:8080")
    return text


def karpenter_file(rng: Random, index: int) -> tuple[str, str]:
    """Return the path and text of a node class (even index) or of its pool (odd)."""
    cluster, pair = f"cluster-{index // PER_CLUSTER:03}", index // 2
    folder, name = f"clusters/{cluster}/karpenter", f"nodes-{pair:05}"
    if index % 2:
        return f"{folder}/{name}-pool.yaml", node_pool(rng, name)
    return f"{folder}/{name}-class.yaml", node_class(rng, name, cluster, pair % 2 == 0)


def write_dense(repo: Repository, count: int) -> None:
    for index in range(count):
        path, text = karpenter_file(repo.rng, index)
        repo.write(path, text)
        if "@latest" in text:
            repo.plant(path, "floating-ami")


def write_mixed(repo: Repository, count: int) -> None:
    """A tenth of the files are Karpenter's."""
    write_dense(repo, count // 10)
    for index in range(count // 10, count):
        team, name = TEAMS[index // 5 % len(TEAMS)], f"app-{index:05}"
        repo.write(f"apps/{team}/svc-{index // 5:04}/{name}.yaml", manifest(repo.rng, name, team))


def write_classes(repo: Repository, count: int) -> None:
    """Each has user data, which ends in a planted finding."""
    for index in range(count):
        name = f"nodes-{index:05}"
        text = node_class(repo.rng, name, "prod", scripted=True)
        repo.write(f"{name}.yaml", f"{text}    dnf update -y\n")
        repo.plant(f"{name}.yaml", "unpinned-package-upgrade")
