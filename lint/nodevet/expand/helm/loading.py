"""Why Helm would not load a chart, whatever the values."""

import re
from collections.abc import Iterator

from nodevet.core.diagnostics import Flaw
from nodevet.core.source import SourceFile, Span
from nodevet.core.text import Text
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.core.wording import closest, quoted
from nodevet.discover.pipelines import may_be_stamped
from nodevet.evaluate.gotemplate import TemplateSyntaxError
from nodevet.evaluate.gotemplate.functions.semver import is_version
from nodevet.evaluate.gotemplate.library import parsed_file
from nodevet.evaluate.gotemplate.stops import signatures
from nodevet.expand.helm.charts import Chart
from nodevet.expand.helm.ignoring import refused_rule
from nodevet.expand.targets import Files

_ALIAS = re.compile(r"[a-zA-Z0-9_-]*")
_TO_BE_STAMPED = re.compile(r".*(?:[A-Z]{3}|[<@%{]).*|[a-z]+(?:[-_][a-z]+)+")
# Another tool fills such a file in before Helm sees it.
_OTHER_SUFFIX = re.compile(r"\.(?:j2|jinja2?|tera|tmpl|gotmpl|tftpl)\b")
_OTHER_LANGUAGE = re.compile(
    r"\{%-?\s*(?:if|for|raw)\b|\{\{\s*(?:cookiecutter\.|werf_)|\$\{\{ *values\."
)
_FILLED_ACTION = re.compile(r"\{\{[^}\"`]*(?:[$%]\{|__[A-Z]|<<[A-Z])")
_MEND_DESCRIPTION = "Correct Chart.yaml."


def template_flaw(file: SourceFile) -> Flaw | None:
    parsed = parsed_file(file)
    if isinstance(parsed, TemplateSyntaxError):
        cause = f"a template does not parse ({parsed.cause})"
        flaw = None if parsed.is_ours else Flaw(parsed.span, cause, "Correct the template.")
    else:
        unknown = (where for name, where in parsed.functions.items() if name not in signatures())
        flaw = next(map(_unknown_function, unknown), None)
    return None if flaw is None or _is_filled_first(file, flaw.span) else flaw


def _unknown_function(name: Text) -> Flaw:
    meant = closest(name.value, list(signatures()))
    remedy = (
        f"Write {quoted(meant)}." if meant else "Correct the name. Values start with `.Values`."
    )
    return Flaw(name.span(), f"Helm has no function {quoted(name.value)}", remedy)


def _is_filled_first(file: SourceFile, span: Span) -> bool:
    return bool(_FILLED_ACTION.search(file.line(span.line))) or is_for_another_tool(file)


def is_for_another_tool(file: SourceFile) -> bool:
    return bool(_OTHER_SUFFIX.search(file.path) or _OTHER_LANGUAGE.search(file.content))


def chart_flaws(chart: Chart, files: Files) -> Iterator[Flaw]:
    if chart.ignore_file and (refused := refused_rule(chart.ignore_file)):
        yield Flaw(
            refused[0].span(), refused[1], "Name what is to be left out, without `!` or `**`."
        )
    if not (chart.description_stream.failures or chart.description.open):
        for place, cause in _description_faults(chart.description):
            key = next((one for one in ("version", "name") if cause.endswith(one)), None)
            if key and files.index.once(may_be_stamped, place.span.path, key):
                files.diagnostics.skip_at(place.span, f"until a script edits it, {cause}")
            else:
                yield Flaw(place.span, cause, _MEND_DESCRIPTION)


def _description_faults(description: Value) -> Iterator[tuple[Value, str]]:
    if not isinstance(description, Mapping):
        yield description, "Chart.yaml is not a map"
        return
    fields = {name.lower(): value for name, value in description.pairs()}  # Go ignores case
    for name in ("name", "version"):
        value = fields.get(name, description.get(name))
        if not (value.unknown or (isinstance(value, Scalar) and value.present and value.text)):
            yield value, f"Chart.yaml gives no {name}"
    version, sort = description.get("version").string, description.get("type")
    if version and not (is_version(version) or _TO_BE_STAMPED.fullmatch(version)):
        yield description.get("version"), "its version is no semantic version"
    if sort.string not in (None, "", "application", "library"):
        yield sort, "its type is neither `application` nor `library`"
    for name in ("dependencies", "maintainers", "keywords", "sources"):
        value = description.get(name)
        if not (value.absent or value.unknown or isinstance(value, Sequence)):
            yield value, f"`{name}` is not a list"
    yield from _dependency_faults(description.get("dependencies"))


def _dependency_faults(listed: Value) -> Iterator[tuple[Value, str]]:
    keys = set()
    for entry in listed.items:
        key = entry.get("alias").string or entry.get("name").string
        if not (entry.unknown or isinstance(entry, Mapping)):
            yield entry, "a dependency is not a map"
        elif not _ALIAS.fullmatch(entry.get("alias").string or ""):
            yield entry.get("alias"), "an alias may hold only letters, digits, `-` and `_`"
        elif key and key in keys:
            yield entry, f"two dependencies are called {quoted(key)}"
        keys.add(key)
