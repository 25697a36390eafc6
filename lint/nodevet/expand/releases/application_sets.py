"""The Applications that an Argo CD ApplicationSet generates.

A parameter that comes from a cluster or a service stays a placeholder.
"""

from collections.abc import Iterator
from itertools import islice

from nodevet.core.trees import merged, opened
from nodevet.core.values import Mapping, Value
from nodevet.expand.model import Document
from nodevet.expand.releases.generators import MOST_APPLICATIONS, generated_by
from nodevet.expand.targets import Files


def applications_of(files: Files, document: Document) -> list[Document]:
    """Return the Applications that an object is or generates; none if it is something else.

    One that a selector may rule out is `conditional`.
    """
    if document.group != "argoproj.io" or document.kind not in ("Application", "ApplicationSet"):
        return []
    if document.kind == "Application":
        return [document]
    applications = list(islice(_generated(files, document), MOST_APPLICATIONS + 1))
    if len(applications) > MOST_APPLICATIONS:
        reason = f"it generates more than {MOST_APPLICATIONS:,} Applications (the limit)"
        files.diagnostics.skip(document.root.get("spec").key_span.path, reason)
    return list({one.root: one for one in applications}.values())


def _generated(files: Files, document: Document) -> Iterator[Document]:
    spec = document.root.get("spec")
    generators = spec.get("generators")
    for generator in generators.items or [generators]:
        template = spec.get("template")
        # Argo CD ignores the template of a generator within a matrix or merge.
        for _, fields in generator.pairs():
            if isinstance(own := fields.get("template"), Mapping):
                template = merged(template, _without_blanks(own))
        if spec.get("templatePatch").present:
            template = opened(template)
        for one in generated_by(files, generator):
            is_doubtful = document.conditional or one.is_doubtful
            yield document._replace(root=one.filled_into(template), conditional=is_doubtful)


def _without_blanks(node: Value) -> Value:
    """The schema makes a generator's template name fields that it leaves to the shared one."""
    if not isinstance(node, Mapping):
        return node
    entries = {name: _without_blanks(value) for name, value in node.entries.items()}
    return node.with_entries({k: v for k, v in entries.items() if v.unknown or v.plain()})
