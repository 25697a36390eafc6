"""Terraform and OpenTofu, evaluated as far as the files allow."""

from __future__ import annotations

from nodevet.expand.context import Expansion
from nodevet.expand.terraform.survey import Survey


def expand_terraform(expansion: Expansion) -> None:
    survey = Survey(expansion.project)
    if survey.relevant or survey.units:
        from nodevet.expand.terraform.roots import expand_roots

        expand_roots(expansion, survey)
