"""Node groups of CloudFormation templates."""

from __future__ import annotations

from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.expand.context import Shared

_DECLARES_A_HOST = regex(
    rb"""Type["']?\s*:\s*["']?AWS::"""
    rb"(?:EKS::Nodegroup|EC2::(?:LaunchTemplate|Instance)|AutoScaling::LaunchConfiguration)(?![\w:])"
)


def expand_cloudformation(expansion: Shared) -> None:
    project = expansion.project
    paths = [
        path
        for path in project.mentioning("AWS::")
        if names.may_hold_yaml(path)
        and path not in expansion.chart_templates
        and _DECLARES_A_HOST.search(project.searchable(path))
    ]
    if paths:
        from nodevet.expand.cloudformation.stacks import expand_stacks

        expand_stacks(expansion, paths)
