"""The order in which sources are expanded."""

from __future__ import annotations

from collections.abc import Sequence

from nodevet.core.source import SourceFile
from nodevet.discover.project import Project
from nodevet.expand.cloudformation import expand_cloudformation
from nodevet.expand.context import GivenVersions, Shared
from nodevet.expand.eksctl import expand_eksctl
from nodevet.expand.folders import expand_folders
from nodevet.expand.gitops import expand_gitops, patch_rendered_charts
from nodevet.expand.helm import claim_charts, render_charts
from nodevet.expand.packer import note_image_builds
from nodevet.expand.releases import collect_bare_releases, collect_releases
from nodevet.expand.scripts import expand_scripts
from nodevet.expand.standalone import expand_standalone
from nodevet.expand.terraform import expand_terraform
from nodevet.expand.unreached import list_unreached

# Users come before what they use: a file is judged by itself only if nothing has claimed it.
# Each step starts with a cheap prefilter, and imports its parser only if something passes.
_STEPS = {
    "finding charts": claim_charts,
    "evaluating Terraform": expand_terraform,
    "reading eksctl configurations": expand_eksctl,
    "reading CloudFormation": expand_cloudformation,
    "reading Packer templates": note_image_builds,
    "reading here-documents": expand_scripts,
    "building kustomizations": expand_gitops,
    "reading manifests": expand_folders,
    "finding releases": collect_releases,
    "rendering charts": render_charts,
    "patching rendered charts": patch_rendered_charts,
    "reading unused values of Karpenter": collect_bare_releases,
    "reading standalone boot files": expand_standalone,
    "listing what is out of reach": list_unreached,
}


def expand(
    project: Project,
    values_files: Sequence[SourceFile] = (),
    given_versions: GivenVersions | None = None,
) -> Shared:
    expansion = Shared(project, values_files, given_versions)
    for activity, step in _STEPS.items():
        with project.diagnostics.surviving(activity):
            step(expansion)
    return expansion
