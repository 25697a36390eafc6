"""Flux's `postRenderers`: Kustomize patches for what a chart renders."""

from __future__ import annotations

from nodevet.core.values import Value
from nodevet.expand.gitops.loader import KustomizationLoader, inflating
from nodevet.expand.model import Document
from nodevet.expand.targets import Files


def post_rendered(files: Files, renderers: Value, rendered: list[Document]) -> list[Document]:
    loader = KustomizationLoader(files)
    build = loader.new_build(renderers.span)
    build.steps.append(inflating(renderers))
    for renderer in renderers.items:
        loader.follow(build, "", renderer.get("kustomize"))
    return build.with_output(renderers, rendered)
