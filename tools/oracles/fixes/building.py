"""What the real tools make of a part."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import yaml

from tools.oracles.comparison import Refused
from tools.oracles.fixes.roots import GROUP
from tools.oracles.tofu.running import rewrite, run_tofu

_RESOURCE = re.compile(r'resource "\w+"')
_BODY = re.compile(r"(?m)^  (?:yaml_body|user_data) =")


def build(tool: str, arguments: list[str], folder: Path) -> list[Any] | Refused:
    if tool == "tofu":
        return _applied(folder)
    if not tool:
        return [one for name in arguments for one in objects_in((folder / name).read_bytes())]
    done = subprocess.run([tool, *arguments], cwd=folder, capture_output=True, timeout=60)
    return Refused(done.stderr.decode().strip()) if done.returncode else objects_in(done.stdout)


def objects_in(text: str | bytes) -> list[Any]:
    return list(filter(None, yaml.load_all(text, yaml.CSafeLoader)))


def _applied(folder: Path) -> list[Any] | Refused:
    """The built-in `terraform_data` stands for each resource."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(shutil.copytree(folder, f"{name}/root", ignore=shutil.ignore_patterns(GROUP)))
        rewrite(root.glob("*.tf"), _RESOURCE, 'resource "terraform_data"')
        rewrite(root.glob("*.tf"), _BODY, "  input =")
        if failure := run_tofu(root, "apply", "-auto-approve"):
            return Refused(failure)
        resources = json.loads((root / "terraform.tfstate").read_bytes())["resources"]
    bodies = (
        (one["name"], one["instances"][0]["attributes"]["input"]["value"]) for one in resources
    )
    return [
        yaml.safe_load(body) if name in ("pool", "class") else {"kind": name, "user_data": body}
        for name, body in bodies
    ]
