"""Terraform and OpenTofu, evaluated as far as the files allow."""

from __future__ import annotations

from nodevet.discover.names import CONFIGURATION_SUFFIXES
from nodevet.expand.context import Shared


def expand_terraform(expansion: Shared) -> None:
    suffixes = (*CONFIGURATION_SUFFIXES, "terragrunt.hcl")
    if not any(path.endswith(suffixes) for path in expansion.project.paths):
        return
    from nodevet.expand.terraform.survey import Survey

    survey = Survey(expansion.project)
    if survey.relevant or survey.units:
        from nodevet.expand.terraform.roots import expand_roots

        expand_roots(expansion, survey)
