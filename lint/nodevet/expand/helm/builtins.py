"""The objects that a template sees: `.Values`, `.Release`, `.Chart`, `.Files` and the rest."""

from __future__ import annotations

import base64
from collections.abc import Callable
from functools import cached_property

from nodevet.catalogue import KARPENTER_GROUPS
from nodevet.core.globs import glob_matcher
from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.core.versions import Version, Versions
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.evaluate.gotemplate.calls import CallContext, UnknowableError
from nodevet.evaluate.gotemplate.operands import Builtin, Opaque, Strings, adopted, blank, string
from nodevet.evaluate.gotemplate.printing import printed
from nodevet.expand.helm.charts import Chart, Installation
from nodevet.expand.helm.values import Member
from nodevet.expand.targets import Files
from nodevet.read.encodings import with_returns
from nodevet.read.yaml.emit import to_yaml

_TEXTS_OF_CHART = ("AppVersion", "Description", "Home", "Icon", "KubeVersion", "Type", "Version")
_LISTS_OF_CHART = ("Dependencies", "Keywords", "Maintainers", "Sources")
# The Karpenter releases that serve each API version: from the first, up to but not the second.
_SERVED = {"v1": ((1, 0), (99, 0)), "v1beta1": ((0, 32), (1, 1)), "v1alpha5": ((0, 0), (0, 33))}


def top_of(
    member: Member, values: Value, user: Installation, versions: Versions, files: Files
) -> Mapping:
    """Return a chart's `$`, but for `.Template`. `values` are the top chart's."""
    where = Text.at("", user.span)
    subcharts: dict[str, Value] = {
        inner.keys[-1]: top_of(inner, values, user, versions, files) for inner in member.subcharts
    }
    entries = {
        "Values": values.get(*member.keys),
        "Release": _release(user, where),
        "Chart": files.index.once(_description, member.chart, member.keys),
        "Files": _Files(member.chart, files).whole(where),
        "Capabilities": _capabilities(versions, where),
        "Subcharts": Mapping(subcharts, where),
    }
    return Builtin(entries, where, {})


def _release(user: Installation, where: Text) -> Value:
    def given(what: str, value: str | None) -> Value:
        text = Text.at(value or "", user.span)
        if value:
            return string(text, may_hold_placeholders=True)
        return Opaque(f"the release's {what}", text) if user.release else blank(text)

    release = user.release
    entries = {
        "Name": given("name", release.name if release else None),
        "Namespace": given("namespace", release.namespace if release else None),
        "Service": Scalar("Helm", where),
        "Revision": Scalar(1, where),
        "IsInstall": Scalar(True, where),
        "IsUpgrade": Scalar(False, where),
    }
    return Mapping(entries, where)


def _description(_: Index, chart: Chart, keys: tuple[str, ...]) -> Value:
    where = Text.at("", chart.span)
    entries: dict[str, Value] = {name: blank(where) for name in _TEXTS_OF_CHART}
    entries |= {name: Sequence([], where) for name in _LISTS_OF_CHART}
    for name, value in chart.description.pairs():
        if value.absent:
            continue
        field = "APIVersion" if name == "apiVersion" else name[:1].upper() + name[1:]
        entries[field] = Scalar.of(value.text) if isinstance(value, Scalar) else value
    if keys:
        entries["Name"] = Scalar(keys[-1], where)
    entries["IsRoot"] = Scalar(not keys, where)
    described = {name: adopted(value) for name, value in entries.items()}
    annotations = chart.description.get("annotations").pairs()
    described["Annotations"] = Strings({k: string(printed(v)) for k, v in annotations}, where)
    if chart.dependencies or described["Maintainers"].items:  # lists of Go's own types
        described |= {name: Opaque(name, where) for name in ("Dependencies", "Maintainers")}
    return Mapping(described, where)


def _capabilities(versions: Versions, where: Text) -> Value:
    def has(site: CallContext, api: str) -> bool:
        group, _, rest = api.partition("/")
        served = _SERVED.get(rest.partition("/")[0]) if group in KARPENTER_GROUPS else None
        if served is None:
            raise UnknowableError
        first, end = served
        if versions.karpenter:
            return first <= versions.karpenter.minor < end
        solver, samples = site.evaluator.solver, [start for start, _ in _SERVED.values()]
        return solver.holds("Karpenter", api, lambda it: first <= it < end, [*samples, (1, 1)])

    entries = {
        "KubeVersion": _kubernetes(versions.kubernetes, where),
        "APIVersions": Builtin({}, where, {"Has": has}),
        "HelmVersion": Opaque("Helm's version", where),
    }
    return Mapping(entries, where)


def _kubernetes(version: Version | None, where: Text) -> Value:
    whole: Value = Opaque("Kubernetes", where)
    minor: Value = Opaque("Kubernetes' minor version", where)
    if version:
        whole = Scalar("v{}.{}.{}".format(*version.numbers, 0), where)
        minor = Scalar(str(version.numbers[1]), where)

    def shown() -> Value:
        return whole

    fields = {"Version": whole, "GitVersion": whole, "Major": Scalar("1", where), "Minor": minor}
    return Builtin(fields, where, {"String": shown})


class _Files:
    def __init__(self, chart: Chart, files: Files) -> None:
        self._chart = chart
        self._files = files

    @cached_property
    def _names(self) -> list[str]:
        return self._chart.file_names(self._files)

    def whole(self, where: Text) -> Value:
        """Files are read only when they are asked for, so it is open."""
        files = self._holding({}, where)
        files.open = True
        return files

    def _holding(self, entries: dict[str, Value], where: Text) -> Builtin:
        by_name = {names.name_of(path): value for path, value in entries.items()}

        def as_config() -> Text:
            return to_yaml(Mapping(by_name, where))

        def as_secrets() -> Text:
            texts = by_name.items()
            encoded = {k: base64.b64encode((v.string or "").encode()).decode() for k, v in texts}
            return to_yaml(located(dict(encoded), where))

        methods: dict[str, Callable[..., object]] = {"Lines": self._lines, "Glob": self._glob}
        methods |= {"Get": self._get, "GetBytes": self._get}
        methods |= {"AsConfig": as_config, "AsSecrets": as_secrets}
        return Builtin(entries, where, methods)

    def _get(self, site: CallContext, name: str) -> Value:
        file = self._chart.read(self._files, name) if name in self._names else None
        if file is None:
            if names.name_of(name):
                site.evaluator.unresolved[f"the file `{name}`"] = None
                is_ignored = self._files.find(self._chart.folder, name) is not None
                site.evaluator.lacks_file |= not is_ignored
            return blank(site.where)
        self._files.use([file.path])
        text = Text.of(file)
        # Line ends matter only in a script. If the chart has them too, Git added them.
        if file.has_crlf and file.content.startswith("#!"):
            chart = self._chart.read(self._files, "Chart.yaml")
            if chart and not chart.has_crlf:
                text = with_returns(text, file, self._files.searchable(file.path))
        return Scalar.of(text)

    def _lines(self, site: CallContext, name: str) -> list[Text]:
        text = self._get(site, name).text
        if text is None or name not in self._names:
            return []
        return text[: len(text.value.removesuffix("\n"))].split("\n")

    def _glob(self, site: CallContext, pattern: str) -> Value:
        site.evaluator.step_limit.spend(len(self._names))
        try:
            found = filter(glob_matcher(pattern, "helm"), self._names)
        except ValueError:
            raise UnknowableError from None
        return self._holding({name: self._get(site, name) for name in found}, site.where)
