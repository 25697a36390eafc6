"""Terraform and OpenTofu, evaluated as far as the files allow."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial

from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.targets import EVERYTHING, Files, Rank, Target, is_for_nodes


def find(files: Files, seeds: Collection[str]) -> Iterator[Target]:
    suffixes = (".tf", ".tofu", ".tf.json", ".tofu.json", "terragrunt.hcl")
    if paths := [path for path in files.index.paths if path.endswith(suffixes)]:
        kind, rank = TargetKind.TERRAFORM, Rank.TERRAFORM
        yield Target(kind, ".", paths[0], rank, [EVERYTHING], partial(_expand), is_for_nodes)


def _expand(files: Files) -> list[Expansion]:
    from nodevet.expand.terraform.roots import expand_roots
    from nodevet.expand.terraform.survey import Survey

    survey = Survey(files)
    return [*expand_roots(files, survey)] if survey.relevant or survey.units else []
