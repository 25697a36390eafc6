"""Applies a copy of a root in which the built-in `terraform_data` stands for each manifest."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from tools.oracles.comparison import Answer, Built, Excused, Refused

_MANIFEST = re.compile(r'resource "(?:kubectl|kubernetes)_manifest"')
_BODY = re.compile(r"(?m)^  (?:yaml_body|manifest) =")
_CALL = re.compile(r'module "(\w+)" \{\n  source = "([^"]+)"')
_DEFAULTED = re.compile(r"var\.default\d+")  # as the generator names those that no file sets
_SWITCH = re.compile(r'(variable "switch\d+" \{\n  default = )false')
_THRIFTY = {"GOGC": "off", "GOMAXPROCS": "1"}
_UNKNOWN = "jsondecode(timestamp())"  # while planning


def build(folder: Path) -> Answer:
    with tempfile.TemporaryDirectory() as name:
        copy = Path(shutil.copytree(folder, f"{name}/root"))
        rewrite(copy.rglob("*.tf"), _MANIFEST, 'resource "terraform_data"')
        rewrite(copy.rglob("*.tf"), _BODY, "  input =")
        (copy / ".terraform/modules").mkdir(parents=True)
        modules = {"Modules": [{"Key": "", "Source": "", "Dir": "."}, *_modules(copy, ".", "")]}
        (copy / ".terraform/modules/modules.json").write_text(json.dumps(modules))
        if failure := run_tofu(copy, "apply", "-auto-approve"):
            (copy / "terraform.tfstate").unlink(missing_ok=True)
            is_avoidable = (
                _has_sound_heads(copy)
                and rewrite(copy.glob("*.tf"), _DEFAULTED, _UNKNOWN)
                and not run_tofu(copy, "plan")
            )
            return (
                Excused(f"it rests on a default: {failure}") if is_avoidable else Refused(failure)
            )
        try:
            built = Built([*_objects(copy)])
            # What only a default switches off is judged too, so its YAML has to parse.
            if _switch_on(copy):
                failure = run_tofu(copy, "apply", "-auto-approve")
                if "calling yamldecode" in failure:
                    return Refused(failure)
                _ = [*_objects(copy)]
        except yaml.YAMLError as error:
            return Refused(f"the provider gets no YAML: {error}")
        return built


def _has_sound_heads(root: Path) -> bool:
    """No variable can mend YAML that is broken before the first one."""
    try:
        for path in root.rglob("*.yaml.tftpl"):
            yaml.safe_load(path.read_text("utf-8").partition("${")[0])
    except yaml.YAMLError:
        return False
    return True


def _switch_on(root: Path) -> bool:
    return rewrite(root.rglob("variables.tf"), _SWITCH, r"\1true")


def rewrite(paths: Iterable[Path], pattern: re.Pattern[str], new: str) -> bool:
    texts = {path: path.read_text("utf-8") for path in paths}
    for path, text in texts.items():
        path.write_text(pattern.sub(new, text), "utf-8")
    return any(map(pattern.search, texts.values()))


def _modules(root: Path, folder: str, prefix: str) -> Iterator[dict[str, str]]:
    """What `tofu get` would record, which saves running it."""
    for path in (root / folder).glob("*.tf"):
        for name, source in _CALL.findall(path.read_text("utf-8")):
            place = os.path.normpath(f"{folder}/{source}")
            yield {"Key": prefix + name, "Source": source, "Dir": place}
            yield from _modules(root, place, f"{prefix}{name}.")


def run_tofu(root: Path, *arguments: str) -> str:
    """Return why it fails, if it does."""
    done = subprocess.run(
        ["tofu", *arguments, "-no-color", "-input=false", "-lock=false"],
        cwd=root,
        env={"PATH": os.environ["PATH"], "TF_CLI_CONFIG_FILE": os.devnull, **_THRIFTY},
        capture_output=True,
        text=True,
        check=False,
    )
    return " ".join(done.stderr.split()) if done.returncode else ""


def _objects(root: Path) -> Iterator[dict[str, Any]]:
    state = json.loads((root / "terraform.tfstate").read_text("utf-8"))
    for resource in state["resources"]:
        for instance in resource["instances"]:
            body = instance["attributes"]["input"]["value"]
            yield yaml.safe_load(body) if isinstance(body, str) else body
