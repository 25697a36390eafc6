"""Kubernetes objects in YAML and JSON files."""

import re
from collections.abc import Iterable, Iterator

from nodevet.catalogue import KINDS, NODE_OBJECTS, Kind, joined
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.patterns import regex
from nodevet.core.text import Text
from nodevet.core.trees import with_leaves
from nodevet.core.values import Mapping, Unknown, Value
from nodevet.discover.index import Index
from nodevet.read.directives import follows_directive
from nodevet.read.yaml import YamlStream, read_template

_OURS = joined([NODE_OBJECTS, KINDS["node-config"]])
_JSON = regex(r"""\s*[\[{][\s\[{]*"[^\n"]*"\s*:""")
_ENCRYPTED = "ENC[AES256_GCM,"


def api_versions(kind: Kind) -> str:
    """Return a pattern for where raw text sets the `apiVersion` of an entry of the catalogue."""
    groups = "|".join(map(re.escape, dict.fromkeys(kind.groups.values())))
    return rf"""apiVersion\\?["']?[ \t]*:[ \t]*\\?["']?(?:{groups})/"""


def declares(data: bytes, kind: Kind) -> bool:
    """Whether a line of its own, or JSON, sets such an `apiVersion`.

    This is matched on raw text, since it has to tell whose a file is when the file does not parse.
    """
    text = data.decode("utf-8-sig", "replace")
    start = '"' if _JSON.match(text) else r"""(?m)^[ \t{-]*["']?"""
    return re.search(start + api_versions(kind), text) is not None


def is_evidently_ours(data: bytes) -> bool:
    """Whether it declares nodes, be it that the `apiVersion` of a pool or class is damaged."""
    return declares(data, _OURS) or any(
        re.search(rf"(?m)^kind:\W+(?:{'|'.join(kind.names)})\W*$".encode(), data)
        and re.search(rf"(?m)^ +(?:{'|'.join(kind.fields)}):".encode(), data)
        for kind in (KINDS["pool"], KINDS["class"])
    )


def objects_in(roots: Iterable[Value]) -> Iterator[Value]:
    """Yield top-level documents and the items of Lists."""
    for root in roots:
        if not isinstance(root, Mapping):
            yield from (item for item in root.items if isinstance(item, Mapping))
        elif (root.get("kind").string or "").endswith("List") and "items" in root.entries:
            yield from objects_in(root.get("items").items)
        else:
            yield root


def report_faults(stream: YamlStream, diagnostics: Diagnostics, *, guessed: bool = False) -> None:
    """Record the faults of YAML that is ours: as errors, unless a placeholder can mend them.

    If its conditions were `guessed`, two arms may have met that never do.
    """
    for problem in stream.problems:
        fault = stream.lasting(problem)
        if fault is None or (guessed and follows_directive(fault.span)):
            reason = f"line {problem.span.line} does not parse, perhaps because of a placeholder"
            diagnostics.skip(problem.span.path, f"{reason} ({problem.cause})")
        else:
            diagnostics.report(fault)
    for reason in stream.untried:
        diagnostics.skip(stream.source.span(0, 0).path, reason)


def report_failures(stream: YamlStream, diagnostics: Diagnostics) -> None:
    """For YAML in which a key may stand twice, such as values."""
    report_faults(stream._replace(problems=stream.failures), diagnostics)


def report_failures_of_values(stream: YamlStream, diagnostics: Diagnostics) -> None:
    """Helm 3 reads no further than the first document."""
    first = stream.first
    is_sound = first.present and not stream.conditional
    if is_sound and all(first.span.start < one.span.start for one in stream.failures):
        for one in stream.failures:
            diagnostics.skip_at(one.span, f"a document that only Helm 4 reads fails ({one.cause})")
    else:
        report_failures(stream, diagnostics)


def _as_decrypted(root: Value) -> Value:
    """SOPS takes its own key out, and puts in values that cannot be seen."""

    def hidden(leaf: Value) -> Value:
        is_encrypted = leaf.text is not None and leaf.text.value.startswith(_ENCRYPTED)
        return Unknown(leaf.source, leaf.start, leaf.end) if is_encrypted else leaf

    if not isinstance(root, Mapping) or "sops" not in root.entries:
        return root
    entries = {name: value for name, value in root.entries.items() if name != "sops"}
    return with_leaves(root.with_entries(entries), hidden)


def has_sops_mac(index: Index, path: str) -> bool:
    """The MAC covers the values that are not encrypted too."""
    file = index.file(path)
    if file is None or "sops" not in file.content:
        return False
    documents = read_template(Text.of(file)).documents
    is_dotenv = any(line.startswith("sops_mac=") for line in file.content.splitlines())
    return is_dotenv or any(one.get("sops", "mac").present for one in documents)


def read_manifests(index: Index, path: str) -> YamlStream | None:
    """Raises `UnreadableError`."""
    file = index.file(path)
    stream = None if file is None else read_template(Text.of(file))
    if stream and _ENCRYPTED in stream.source.value:
        return stream._replace(documents=list(map(_as_decrypted, stream.documents)))
    return stream
