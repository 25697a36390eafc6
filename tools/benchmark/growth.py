"""Writes projects that grow in one direction, to show that time grows linearly with it."""

from pathlib import Path
from random import Random

from tools.benchmark.repositories import SHELL, node_class, node_pool, write


def _objects() -> str:
    rng = Random(1)
    return f"{node_pool(rng, 'web')}---\n{node_class(rng, 'web', 'prod', scripted=True)}"


def overlays(folder: Path, count: int) -> Path:
    write(folder / "base/nodes.yaml", _objects())
    write(folder / "base/kustomization.yaml", "resources: [nodes.yaml]\n")
    for index in range(count):
        patch = f"[{{op: replace, path: /spec/limits/cpu, value: {index + 100}}}]"
        patches = f"patches: [{{target: {{kind: NodePool}}, patch: '{patch}'}}]"
        write(folder / f"env-{index}/kustomization.yaml", f"resources: [../base]\n{patches}\n")
    return folder


def releases(folder: Path, count: int) -> Path:
    write(folder / "Chart.yaml", "apiVersion: v2\nname: nodes\nversion: 1.0.0\n")
    write(folder / "values.yaml", "role: node\n")
    template = _objects().replace("KarpenterNodeRole-prod", "{{ .Values.role }}")
    write(folder / "templates/nodes.yaml", template)
    for index in range(count):
        write(folder / f"values-{index}.yaml", f"role: node-{index}\n")
    return folder


def user_data_lines(folder: Path, count: int) -> Path:
    rng, lines = Random(1), ["#!/bin/bash"]
    while len(lines) < count:
        lines += rng.choice(SHELL).format(n=len(lines), team="web").split("\n")
    write(folder / "userdata.sh", "\n".join(lines) + "\n")
    return folder
