"""The least that a Python linter with this stack can do: start, read, and compose YAML."""

import sys
from pathlib import Path

import typer
import yaml


def main(folder: Path) -> None:
    for path in folder.rglob("*.yaml"):
        data = path.read_bytes()
        if b"karpenter.sh/v1" in data or b"karpenter.k8s.aws/v1" in data:
            list(yaml.compose_all(data, yaml.CSafeLoader))
    typer.echo("read")


main(Path(sys.argv[1]))
