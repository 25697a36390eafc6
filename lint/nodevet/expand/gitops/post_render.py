"""Flux's `postRenderers`: Kustomize patches for what a chart renders."""

from __future__ import annotations

from nodevet.core.values import Value
from nodevet.expand.context import Shared
from nodevet.expand.gitops.loader import KustomizationLoader, inflating
from nodevet.expand.model import Document


def post_rendered(expansion: Shared, renderers: Value, rendered: list[Document]) -> list[Document]:
    loader = KustomizationLoader(expansion)
    build = loader.new_build(renderers.span)
    build.steps.append(inflating(renderers))
    for renderer in renderers.items:
        loader.follow(build, "", renderer.get("kustomize"))
    return build.with_output(renderers, rendered)
