"""Applies a copy of a root in which the built-in `terraform_data` stands for each manifest."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tools.oracles.comparison import Answer, Built, Excused, Refused

_MANIFEST = re.compile(r'resource "(?:kubectl|kubernetes)_manifest"')
_BODY = re.compile(r"(?m)^  (?:yaml_body|manifest) =")
_CALL = re.compile(r'module "(\w+)" \{\n  source = "([^"]+)"')
_DEFAULTED = re.compile(r"var\.default\d+")  # as the generator names those that no file sets
_UNKNOWN = "jsondecode(timestamp())"  # while planning


def build(folder: Path) -> Answer:
    with tempfile.TemporaryDirectory() as name:
        copy = Path(shutil.copytree(folder, f"{name}/root"))
        for path in copy.rglob("*.tf"):
            text = _MANIFEST.sub('resource "terraform_data"', path.read_text("utf-8"))
            path.write_text(_BODY.sub("  input =", text), "utf-8")
        (copy / ".terraform/modules").mkdir(parents=True)
        modules = {"Modules": [{"Key": "", "Source": "", "Dir": "."}, *_modules(copy, ".", "")]}
        (copy / ".terraform/modules/modules.json").write_text(json.dumps(modules))
        if failure := _tofu(copy, "apply", "-auto-approve"):
            is_avoidable = _hide_defaults(copy) and not _tofu(copy, "plan")
            return (
                Excused(f"it rests on a default: {failure}") if is_avoidable else Refused(failure)
            )
        try:
            return Built([*_objects(json.loads((copy / "terraform.tfstate").read_text("utf-8")))])
        except yaml.YAMLError as error:
            return Refused(f"the provider gets no YAML: {error}")


def _modules(root: Path, folder: str, prefix: str) -> Iterator[dict[str, str]]:
    """What `tofu get` would record, which saves running it."""
    for path in (root / folder).glob("*.tf"):
        for name, source in _CALL.findall(path.read_text("utf-8")):
            place = os.path.normpath(f"{folder}/{source}")
            yield {"Key": prefix + name, "Source": source, "Dir": place}
            yield from _modules(root, place, f"{prefix}{name}.")


def _hide_defaults(root: Path) -> bool:
    texts = {path: path.read_text("utf-8") for path in root.glob("*.tf")}
    for path, text in texts.items():
        path.write_text(_DEFAULTED.sub(_UNKNOWN, text), "utf-8")
    (root / "terraform.tfstate").unlink(missing_ok=True)
    return any(map(_DEFAULTED.search, texts.values()))


def _tofu(root: Path, *arguments: str) -> str:
    """Return why it fails, if it does."""
    done = subprocess.run(
        ["tofu", *arguments, "-no-color", "-input=false", "-lock=false"],
        cwd=root,
        env={"PATH": os.environ["PATH"], "TF_CLI_CONFIG_FILE": os.devnull, "GOGC": "off"},
        capture_output=True,
        text=True,
        check=False,
    )
    return " ".join(done.stderr.split())[:500] if done.returncode else ""


def _objects(state: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for resource in state["resources"]:
        for instance in resource["instances"]:
            body = instance["attributes"]["input"]["value"]
            yield yaml.safe_load(body) if isinstance(body, str) else body
