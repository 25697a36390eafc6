"""Runs `helm template` as Argo CD does. If there is a `helm3`, it has to refuse too."""

import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, ClassVar

import yaml

from tools.oracles.comparison import Answer, Built, Excused, Refused


class _KubernetesLoader(yaml.CSafeLoader):
    """Go's YAML has `y` and `1e3`, and neither dates nor `1:30`."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        pairs = super().construct_mapping(node, deep).items()
        return {k if isinstance(k, str) else str(k).lower().removesuffix(".0"): v for k, v in pairs}


def _number(_: object, node: Any) -> int | float:
    digits = node.value.replace("_", "")
    if re.fullmatch(r"[-+]?0[0-7]+", digits):
        return int(digits, 8)
    try:
        whole = int(digits, 0)
    except ValueError:
        return float(digits)
    return whole if -(2**63) <= whole < 2**64 else float(whole)


for _tag, _pattern, _make in (
    ("!true", "y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE", lambda *_: True),
    ("!false", "n|N|no|No|NO|off|Off|OFF|false|False|FALSE", lambda *_: False),
    ("!null", "~|null|Null|NULL|", lambda *_: None),
    (
        "!number",
        r"[-+]?(0x[0-9a-fA-F]+|0o[0-7]+|(\.\d+|\d[\d_]*(\.\d*)?)([eE][-+]?\d{1,2})?)",
        _number,
    ),
):
    _KubernetesLoader.add_implicit_resolver(_tag, re.compile(f"(?:{_pattern})$"), None)
    _KubernetesLoader.add_constructor(_tag, _make)


def build(folder: Path) -> Answer:
    arguments = _arguments(folder)
    if (folder / "common").exists():  # what `helm dependency build` does for `file://`
        shutil.copytree(folder / "common", folder / "chart/charts/common")
    answer = _template("helm", arguments, folder)
    may_differ = isinstance(answer, Refused) and shutil.which("helm3")
    if may_differ and isinstance(_template("helm3", arguments, folder), Built):
        return Excused("only Helm 4 refuses it")
    cut_short = next(filter(_is_cut_short, sorted(folder.glob("chart/**/*.yaml"))), None)
    return Refused(f"{cut_short} is no YAML") if cut_short else answer


def _is_cut_short(file: Path) -> bool:
    """If the first line of values is indented, Helm drops the rest without a word."""
    if "templates" in file.parts or not file.read_text().startswith((" ", "- ")):
        return False
    try:
        list(yaml.compose_all(file.read_text()))
    except yaml.YAMLError:
        return not any(part.startswith("_") for part in file.parts[-4:])
    return False


def _arguments(folder: Path) -> list[str]:
    application = yaml.safe_load((folder / "app.yaml").read_text())
    helm = application["spec"]["source"]["helm"]
    arguments = [helm.get("releaseName", application["metadata"]["name"]), "."]
    arguments += ["--namespace", application["spec"]["destination"]["namespace"]]
    arguments += [f"--values={name}" for name in helm.get("valueFiles", [])]
    if "values" in helm:
        (folder / "inline.yaml").write_text(helm["values"])
        arguments.append("--values=../inline.yaml")
    for one in helm.get("parameters", []):
        flag = "--set-string" if one.get("forceString") else "--set"
        arguments.append(f"{flag}={one['name']}={one['value']}")
    return arguments


def _template(program: str, arguments: list[str], folder: Path) -> Built | Refused:
    command = [program, "template", *arguments]
    done = subprocess.run(
        command, cwd=folder / "chart", capture_output=True, text=True, check=False
    )
    if done.returncode:
        return Refused(" ".join(done.stderr[done.stderr.find("Error:") :].split())[:400])
    documents = yaml.load_all(done.stdout, _KubernetesLoader)
    return Built(
        [one for one in documents if one and one.get("kind") in ("NodePool", "EC2NodeClass")]
    )
