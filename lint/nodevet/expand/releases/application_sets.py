"""The Applications that an Argo CD ApplicationSet generates.

A parameter that comes from a cluster or a service stays a placeholder.
"""

from collections.abc import Iterator
from itertools import islice

from nodevet.catalogue import KINDS, sounds_like_nodes
from nodevet.core.trees import merged, opened
from nodevet.core.values import Mapping, Value
from nodevet.expand.model import Document
from nodevet.expand.releases.generators import MOST_APPLICATIONS, generated_by
from nodevet.expand.targets import Files
from nodevet.read.yaml import read_template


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
        for one in generated_by(files, generator):
            root, patch = one.filled_into(template), spec.get("templatePatch")
            root = _patched(files, root, one.filled_into(patch)) if patch.present else root
            yield document._replace(root=root, conditional=document.conditional or one.is_doubtful)


def _patched(files: Files, application: Value, patch: Value) -> Value:
    """An Application's lists have no merge keys, so its strategic merge replaces them."""
    stream = read_template(patch.text) if patch.text else None
    if stream and not (stream.failures or stream.conditional) and isinstance(stream.first, Mapping):
        return merged(application, stream.first, drop_nulls=True)
    texts = " ".join(one.text.value for one in (*application.walk(), patch) if one.text)
    if sounds_like_nodes(texts) or any(word in texts for word in KINDS["node-settings"].words):
        files.diagnostics.skip_at(patch.key_span, "what this `templatePatch` changes is not known")
    return opened(application)


def _without_blanks(node: Value) -> Value:
    """The schema makes a generator's template name fields that it leaves to the shared one."""
    if not isinstance(node, Mapping):
        return node
    entries = {name: _without_blanks(value) for name, value in node.entries.items()}
    return node.with_entries({k: v for k, v in entries.items() if v.unknown or v.plain()})
