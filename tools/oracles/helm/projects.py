"""A chart, its subcharts, and the Application that installs it."""

from random import Random
from textwrap import indent

from tools.oracles.helm.faults import with_fault
from tools.oracles.helm.templates import Templates
from tools.oracles.helm.values import KEYS, Tree, layer, put, scalar, written

_APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: nodes}
spec:
  destination: {name: in-cluster, namespace: karpenter}
  source:
    repoURL: https://example.com/infra.git
    path: chart
    helm:
      releaseName: fleet
"""
_IGNORED = [
    "*.bak",
    "files/spare.txt",
    "/files/*.txt",
    "spare.*",
    "files/",
    "# note",
    "t1.yaml",
    "templates/t1.yaml",
    "charts/*/files",
    "old/",
    "[a-r]*.txt",
]
_REFUSED = ["**/*.bak", "!files/boot.sh", "*.yaml"]


class _Project:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.files: dict[str, str] = {}
        self._templates = Templates(random)

    def add_chart(self, folder: str, name: str, depth: int) -> list[str]:
        """Return the paths to the values of its subcharts."""
        random, files = self.random, self.files
        description = f"apiVersion: v2\nname: {name}\nversion: 1.2.0\n"
        description += random.choice(["", "appVersion: v3\n", 'appVersion: "1.10"\n'])
        entries, inner = [], []
        for child in random.sample(["gpu", "arm"], random.choice([0, 0, 1, 1, 2]) if depth else 0):
            child += str(depth)
            place = f"{folder}/charts/{'_' * (random.random() < 0.04)}{child}"
            below = self.add_chart(place, child, depth - 1 if random.random() < 0.4 else 0)
            is_declared = "/_" not in place and random.random() < 0.85
            keys = random.choice([[child], [child], [f"{child}a"], [child, f"{child}b"]])
            for key in keys if is_declared else [child]:
                inner += [key, *(f"{key}.{path}" for path in below)]
                entries += [self._dependency(child, key, keys)] * is_declared
        if folder == "chart" and random.random() < 0.15:
            entries.append("  - {name: common, version: 1.0.0, repository: 'file://../common'}\n")
            files["common/Chart.yaml"] = (
                "apiVersion: v2\nname: common\nversion: 1.0.0\ntype: library\n"
            )
            files["common/templates/_all.tpl"] = self._templates.helpers("common")
        if "common/Chart.yaml" not in files or random.random() < 0.5:
            files[f"{folder}/templates/_helpers.tpl"] = self._templates.helpers(name)
        files[f"{folder}/Chart.yaml"] = (
            description + "dependencies:\n" * bool(entries) + "".join(entries)
        )
        defaults = self.values(1, inner)
        put(defaults, "exports.shared", layer(random, 0.2))
        files[f"{folder}/values.yaml"] = written(defaults)
        for number in range(random.randint(1, 2) if folder == "chart" else 1):
            files[f"{folder}/templates/t{number}.yaml"] = self._templates.node_object()
        self._add_files(folder, name)
        return inner

    def _dependency(self, name: str, key: str, keys: list[str]) -> str:
        random = self.random
        version = random.choice(["1.2.0"] * 8 + ["^1.0.0", "1.x", "'*'", "'>=1.0 <2'", "2.0.0", ""])
        fields = [
            f"name: {name}",
            *[f"version: {version}"] * bool(version),
            *[f"alias: {key}"] * (key != name),
        ]
        if random.random() < 0.5:
            paths = random.sample(
                [f"{key}.enabled", f"{key}.spot", "global.private", "none", "name"],
                random.randint(1, 2),
            )
            fields.append(f"condition: {random.choice([',', ',', ', ']).join(paths)}")
        if random.random() < 0.3:
            fields.append(f"tags: [{', '.join(random.sample(['t1', 't2'], random.randint(1, 2)))}]")
        if random.random() < 0.35:
            parent = random.choice(["extra", "labels", ".", f"{random.choice(keys)}.extra"])
            imports = [
                "shared",
                f"{{child: {random.choice(['labels', 'disk'])}, parent: {parent}}}",
            ]
            fields.append(
                f"import-values: [{', '.join(random.sample(imports, random.randint(1, 2)))}]"
            )
        return "  - " + "\n    ".join(fields) + "\n"

    def _add_files(self, folder: str, name: str) -> None:
        random, files = self.random, self.files
        files[f"{folder}/files/role.txt"] = f"{name}-role"
        files[f"{folder}/files/boot.sh"] = f"echo {name}\nsysctl -w vm.swappiness=1\n"
        files[f"{folder}/files/spare.txt"] = "spare\n"
        if random.random() < 0.2:
            rules = random.sample(_IGNORED, 2) + [random.choice(_REFUSED)] * (
                random.random() < 0.05
            )
            files[f"{folder}/.helmignore"] = "\n".join(rules) + "\n"
            if "*.bak" in rules:
                files[f"{folder}/templates/old.yaml.bak"] = self._templates.node_object()

    def values(self, share: float, inner: list[str]) -> dict[str, Tree]:
        random = self.random
        tree = layer(random, share, nulls=0.08)
        for path in inner:
            if random.random() < 0.5:
                put(tree, path, layer(random, 0.15, nulls=0.08))
            if random.random() < 0.3:
                put(tree, f"{path}.enabled", scalar(random, "flag"))
        for tag in ("t1", "t2"):
            if random.random() < 0.25:
                put(tree, f"tags.{tag}", scalar(random, "flag"))
        return tree

    def add_application(self, inner: list[str]) -> None:
        random, text = self.random, _APPLICATION
        names = random.sample(
            ["values-prod.yaml", "env/eu.yaml", "common.yaml"], random.randint(0, 2)
        )
        for name in names:
            documents = (
                written(self.values(0.2, inner)) for _ in range(1 + (random.random() < 0.02))
            )
            self.files[f"chart/{name}"] = "---\n".join(documents)
        text += f"      valueFiles: [{', '.join(names)}]\n"
        if random.random() < 0.3:
            text += "      values: |\n" + indent(written(self.values(0.15, inner)), " " * 8)
        if random.random() < 0.25:
            kind = random.choice(["text", "number", "flag"])
            value = random.choice(
                {
                    "text": ["web", "1.30", "007"],
                    "number": ["5", "2000000"],
                    "flag": ["true", "false"],
                }[kind]
            )
            forced = ", forceString: true" * (kind == "text" and random.random() < 0.5)
            name = random.choice(KEYS[kind])
            text += f"      parameters: [{{name: {name}, value: '{value}'{forced}}}]\n"
        self.files["app.yaml"] = text


def generate(random: Random) -> dict[str, str]:
    project = _Project(random)
    project.add_application(project.add_chart("chart", "nodes", 2))
    return with_fault(random, project.files) if random.random() < 0.25 else project.files
