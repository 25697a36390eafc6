"""Runs Kustomize. Its output is quoted so that YAML 1.1 readers agree on it."""

import subprocess
from pathlib import Path

import yaml

from tools.oracles.comparison import Answer, Built, Excused, Refused

_NODE_KINDS = ("NodePool", "EC2NodeClass")


def build(folder: Path) -> Answer:
    # Flux lets a kustomization list files outside its folder.
    command = ["kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", "top"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    if "kustomization.yaml is empty" in done.stderr:
        return Excused("Kustomize 4 builds an empty kustomization")
    if done.returncode:
        lines = (one for one in done.stderr.splitlines() if not one.startswith("# Warning"))
        return Refused(" ".join(lines).partition("goroutine")[0][-400:])
    objects = yaml.load_all(done.stdout, yaml.CSafeLoader)
    return Built([one for one in objects if one and one["kind"] in _NODE_KINDS])
