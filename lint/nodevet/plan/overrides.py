"""Defaults that the project's scripts and pipelines seem to replace when they deploy.

Which run gets which value cannot be told, so the default is still checked. But a finding on it is
a note, and a line under `skipped` says that the other value is not checked.
"""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from nodevet.catalogue import NOT_DEPLOYED, WIRING
from nodevet.core.diagnostics import Skipped
from nodevet.core.limits import UnreadableError
from nodevet.core.patterns import regex
from nodevet.core.records import NamedTuple
from nodevet.core.source import Span
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Value
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.pipelines import lines_of, steps
from nodevet.expand.chart_layout import DEFAULTS, DESCRIPTION
from nodevet.expand.model import Expansion, TargetKind
from nodevet.expand.releases.claims import objects_of

_TESTS = regex(NOT_DEPLOYED["tests"])
_NO_COMMANDS = (".tf", ".tofu", ".py")  # these speak of flags in help texts
_VALUE = r"""["']?([^\s"',]*)"""
# For the kind of target: what a command holds, and how it gives a name its value.
_COMMANDS = {
    TargetKind.TERRAFORM: (
        regex(r"-var\b|TF_VAR_"),
        regex(rf"""(?:-var[ =]["']?|TF_VAR_)(\w+)(?:=|: +){_VALUE}"""),
    ),
    TargetKind.CHART: (
        regex(r"helm +(?:install|upgrade) (?!.*--dry-run)"),
        regex(rf"""(?:--set[\w-]*[ =]["']?|,)([\w.-]+)(?:\[[^=\s]*)?={_VALUE}"""),
    ),
    TargetKind.FILE: (
        regex(r"--parameter(?:s|-overrides)\b"),
        regex(rf"""(?:ParameterKey=|[\s"'])(\w+)(?:,ParameterValue)?={_VALUE}"""),
    ),
}
_WORDS = (b"-var", b"TF_VAR_", b"helm ", b"--parameter", b".tfvars")
_FILE = regex(r"""(?:-var-file|\s-f|--values)[ =]["']?(?:\S*[$}]\w*/|\.*/)*([\w./-]+)""")
_GENERATED_VARIABLES = regex(r"(?s)\bgenerate\s[^{]{0,99}\{[^}]{0,999}?\.tfvars(.{0,9999}?)\n\}")
_ASSIGNED = regex(r"""(?m)(?:^ *|")(\w+) *=()""")


class Override(NamedTuple):
    span: Span  # of the default
    reason: str  # a clause


class _Setting(NamedTuple):
    name: str
    value: str
    script: str
    beats_files: bool = False  # Terraform's `-var`, unlike its environment
    after: tuple[str, ...] = ()  # the variable files that its own is laid over


def override_at(index: Index, made: Expansion, span: Span) -> Override | None:
    """A release gets its values from what declares it, and from no script."""
    if made.parent or made.kind not in _COMMANDS:
        return None
    found = index.once(_overrides, made.kind, span.path)
    return next((one for one in found if one.span.contains(span)), None)


def unchecked_overrides(index: Index, made: Expansion) -> Iterator[Skipped]:
    """List those of the defaults that went into a node."""
    is_of_nodes = made.kind in _COMMANDS and (made.documents or made.node_groups)
    if not (is_of_nodes and index.once(_settings)[made.kind]):
        return
    specs = (one.root.get("spec") for one in made.documents if one.configures_nodes)
    values = [value for spec in specs for name, value in spec.pairs() if name not in WIRING]
    values += (one for group in made.node_groups for one in (*group.images, *group.instance_types))
    texts = [leaf.text for value in values for leaf in value.walk() if leaf.text]
    texts += (piece.text for group in made.node_groups for piece in group.user_data)
    for span in {span for text in texts for span in text.origins}:
        if one := override_at(index, made, span):
            yield Skipped.at(one.span, f"{one.reason}, which is not checked")


def _overrides(index: Index, kind: TargetKind, path: str) -> list[Override]:
    folder, is_given = names.folder_of(path), path.endswith(".tfvars")
    word = names.name_of(path if kind is TargetKind.FILE else folder).encode(errors="replace")
    settings = [
        one
        for one in index.once(_settings)[kind]
        if (path.endswith(one.after) if one.after else one.beats_files or not is_given)
        and (word in index.searchable(one.script) or _are_near(one.script, path, kind))
    ]
    return [
        Override(span, f"{quoted(one.script)} may give {quoted(one.name)} another value")
        for name, span in (_defaults(index, kind, path) if settings else ())
        for one in settings
        if one.name == name and one.value != span.written.strip("\"'")
    ]


def _are_near(script: str, path: str, kind: TargetKind) -> bool:
    """Terraform runs in its root, which a script above it need not name."""
    own, other = names.folder_of(script), names.folder_of(path)
    is_inside = other in names.folders_above(script)
    return is_inside or (kind is TargetKind.TERRAFORM and own in names.folders_above(path))


def _defaults(index: Index, kind: TargetKind, path: str) -> Iterator[tuple[str, Span]]:
    if kind is TargetKind.TERRAFORM and path.endswith((".tf", ".tofu", ".tfvars")):
        from nodevet.read.hcl import HclError, parse_body

        with suppress(HclError, UnreadableError):
            if file := index.file(path):
                body = parse_body(Text.of(file))
                yield from ((name, one.written.span()) for name, one in body.attributes.items())
                for block in body.blocks_of("variable"):
                    if block.labels and (default := block.body.attributes.get("default")):
                        yield block.labels[0], default.written.span()
    for root in objects_of(index, path) if names.may_hold_yaml(path) else ():
        if kind is TargetKind.FILE:
            defaults = ((name, one.get("Default")) for name, one in root.get("Parameters").pairs())
            yield from ((name, one.span) for name, one in defaults if one.present)
        elif kind is TargetKind.CHART and names.name_of(path) == DEFAULTS:
            yield from ((name, one.span) for name, one in _leaves(root))


def _leaves(node: Value, prefix: str = "") -> Iterator[tuple[str, Value]]:
    for name, value in node.pairs():
        is_map = isinstance(value, Mapping)
        yield from _leaves(value, f"{prefix}{name}.") if is_map else [(prefix + name, value)]


def _settings(index: Index) -> dict[TargetKind, list[_Setting]]:
    found: dict[TargetKind, list[_Setting]] = {kind: [] for kind in _COMMANDS}
    for script in (one for one in index.once(steps) if not one.endswith(_NO_COMMANDS)):
        data = index.searchable(script)
        if _TESTS.search(script) or not any(word in data for word in _WORDS):
            continue
        for contents in _GENERATED_VARIABLES.findall(data.decode(errors="replace")):
            given = _ASSIGNED.findall(contents)
            found[TargetKind.TERRAFORM] += (_Setting(name, "", script) for name, _ in given)
        for line in (one.decode(errors="replace") for one in lines_of(data)):
            for kind, (command, setting) in _COMMANDS.items():
                if command.search(line):
                    found[kind] += (
                        _Setting(name, value, script, f"TF_VAR_{name}" not in line)
                        for name, value in setting.findall(line)
                    )
                    found[kind] += _from_files(index, kind, _FILE.findall(line), script)
    return found


def _from_files(
    index: Index, kind: TargetKind, given: list[str], script: str
) -> Iterator[_Setting]:
    """Those that are layered, or lie apart from their chart, are no deployments of their own."""
    for nth, written in enumerate(given):
        named = index.by_name.get(names.name_of(written), ())
        for path in (one for one in named if f"/{one}".endswith(f"/{written}")):
            if kind is TargetKind.TERRAFORM and nth:
                keys = _ASSIGNED.findall(index.searchable(path).decode(errors="replace"))
                yield from (_Setting(key, "", script, True, (*given[:nth],)) for key, _ in keys)
            elif kind is TargetKind.CHART and not _lies_in_chart(index, path):
                leaves = (one for root in objects_of(index, path) for one in _leaves(root))
                yield from (_Setting(name, one.string or "", script) for name, one in leaves)


def _lies_in_chart(index: Index, path: str) -> bool:
    return any(
        posixpath.join(one, DESCRIPTION) in index.listed for one in names.folders_above(path)
    )
