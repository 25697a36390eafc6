"""The encodings that deploying tools refuse. nodevet itself reads them all."""

import posixpath
from collections.abc import Iterator

from nodevet.core.diagnostics import Fault, Flaw, Problem
from nodevet.core.source import UNDECODABLE, SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.decoding import UTF_8, encoding_flaw, stray_flaw
from nodevet.expand.chart_layout import is_chart_template, is_helper
from nodevet.expand.model import Expansion, Maker, TargetKind
from nodevet.expand.references import KUSTOMIZATION_NAMES
from nodevet.expand.targets import Rank, Use
from nodevet.plan.evaluation import Evaluation
from nodevet.plan.inputs import is_loaded_whole

_READ_AS_YAML = (*UTF_8, "utf-16")  # with a byte order mark


def refusal(file: SourceFile, done: Evaluation) -> Problem | None:
    """Return what the tool of a target has against a file that takes part in it."""
    if done.target.rank in (Rank.SWITCHED_ON, Rank.SWITCHED_ON_ROOT):
        return None
    for subject, flaw in (found for made in done.expansions for found in _flaws(file, made, done)):
        if flaw:
            return Problem(Fault.DOES_NOT_RENDER, flaw.span, flaw.cause, (), subject, flaw.remedy)
    return None


def _flaws(
    file: SourceFile, made: Expansion, done: Evaluation
) -> Iterator[tuple[str, Flaw | None]]:
    path, is_loaded, name = file.path, is_loaded_whole(file.path, done), quoted(made.name)
    is_plain = not names.is_template(path)  # else something reads it before the tool does
    if done.target.kind is TargetKind.TERRAFORM:  # what `file` reads is judged where it is called
        yield f"The Terraform root {name}", _of_terraform(file) if is_loaded else None
        return
    if done.target.kind is TargetKind.CHART:
        chart = f"The chart {quoted(made.chart or '.')}"
        if is_loaded and is_chart_template(done.files.apart(), path):
            is_own = path.startswith(posixpath.join(made.chart or "", "templates/"))
            is_on = is_own or Use.RENDERED in done.files.uses.get(path, ())  # a subchart may be off
            if is_on and not path.endswith("NOTES.txt"):
                yield chart, encoding_flaw(file, "Helm", UTF_8)
                yield chart, stray_flaw(file, "Helm", _strays_outside_actions(file))
        elif is_loaded or (path == done.target.entry and not done.parent):
            yield chart, _of_yaml(file, "Helm")
        yield chart, stray_flaw(file, "Helm", _printed_strays(file, made))
    elif made.kind is TargetKind.KUSTOMIZATION and is_plain:
        is_yaml = names.name_of(path) in KUSTOMIZATION_NAMES or names.may_hold_yaml(path)
        if is_yaml and Use.INPUT in done.files.uses.get(path, ()):
            yield f"The overlay {name}", _of_yaml(file, "Kustomize")
    elif is_plain and any(one.made_by is Maker.YAML for one in made.documents):
        # kubectl puts U+FFFD in place of a stray byte.
        yield f"The manifest {quoted(path)}", encoding_flaw(file, "kubectl", _READ_AS_YAML)
    for release in made.releases if is_plain else ():
        if any(one.span.path == path != release.span.path for one in release.shaped_by):
            yield f"The release {quoted(release.name)}", _of_yaml(file, "Helm")


def _of_yaml(file: SourceFile, tool: str) -> Flaw | None:
    return encoding_flaw(file, tool, _READ_AS_YAML) or stray_flaw(file, tool, file.stray_bytes)


def _of_terraform(file: SourceFile) -> Flaw | None:
    """Its JSON takes stray bytes and no byte order mark. HCL takes the mark, and any comment."""
    from nodevet.read.comments import without_comments

    is_json = file.path.endswith(".json")
    wrong = encoding_flaw(file, "Terraform", ("utf-8",) if is_json else UTF_8)
    if wrong or is_json or not file.stray_bytes:
        return wrong
    code = without_comments(file.content.encode("ascii", "replace").decode(), is_hcl=True)
    return stray_flaw(file, "Terraform", (at for at in file.stray_bytes if code[at] != " "))


def _strays_outside_actions(file: SourceFile) -> Iterator[int]:
    """Helm prints them whatever the values are, though the template makes no node."""
    from nodevet.evaluate.gotemplate.library import parsed_file

    parsed = parsed_file(file)
    if not (isinstance(parsed, Exception) or is_helper(file)):
        for text in (one for one in parsed.main.body if isinstance(one, Text)):
            if (at := text.value.find(UNDECODABLE)) >= 0:
                yield from file.stray_bytes.keys() & {text.span(at, at + 1).start}


def _printed_strays(file: SourceFile, made: Expansion) -> Iterator[int]:
    """Yield those that a template prints as they are. `quote` and its like escape them."""
    for text in {one.root.source for one in made.documents if not one.conditional}:
        at = -1
        while (at := text.value.find(UNDECODABLE, at + 1)) >= 0:
            span = text.span(at, at + 1)
            printed = text.value[text.value.rfind("\n", 0, at) + 1 : at]
            if span.path == file.path and span.start in file.stray_bytes:
                written = Span(file, file.line_starts[span.line - 1], span.start).written
                yield from [span.start] if printed.count('"') == written.count('"') else []
