"""Flux's `postRenderers`: Kustomize patches for what a chart renders."""

from __future__ import annotations

from nodevet.core.values import Node
from nodevet.expand.context import Expansion
from nodevet.expand.gitops.planner import Planner, inflating
from nodevet.expand.model import Document


def post_rendered(
    expansion: Expansion, renderers: Node, rendered: list[Document]
) -> list[Document]:
    planner = Planner(expansion)
    build = planner.new_build(renderers.span)
    build.steps.append(inflating(renderers))
    for renderer in renderers.items:
        planner.follow(build, "", renderer.get("kustomize"))
    return build.with_output(renderers, rendered)
