"""Which files of a chart's folder play which part."""

import posixpath
import re
from functools import lru_cache

from nodevet.catalogue import KARPENTER_GROUPS, KINDS
from nodevet.core.patterns import regex
from nodevet.core.source import SourceFile
from nodevet.core.values import Value
from nodevet.discover import names
from nodevet.discover.project import Project

DESCRIPTION = "Chart.yaml"
DEFAULTS = "values.yaml"
REQUIREMENTS = "requirements.yaml"  # where older charts list their dependencies

_GROUPS = "|".join(map(re.escape, KARPENTER_GROUPS))
_OURS = [KINDS[name] for name in ("pool", "class", "claim")]
_KINDS = "|".join(
    name for kind in _OURS for name in kind.names if any(word in name for word in kind.words)
)
_HEAD_WORDS = (*KARPENTER_GROUPS, *_KINDS.split("|"))
_HEAD = regex(
    rf"(?m)(?:^|\}}\}})(?:apiVersion:.{{0,200}}(?:{_GROUPS})/|kind:.{{0,200}}\b(?:{_KINDS})\b)"
)
_COMPUTED_KIND = regex(r"(?m)^kind:[^\n#]*\{\{")
_FIELD = regex(rf"(?m)^ +(?:{'|'.join(name for kind in _OURS for name in kind.fields)}):")
# What lies in `ci/` is for chart-testing, unless it is named as a deployment's values are.
_VALUES = regex(
    r"(?!\.|(?:templates|charts|crds|files|tests?)/|ci/(?!values))"
    r"(?:.*[vV]alues.*|(?:envs?|environments|clusters|overrides)/.*)\.ya?ml"
)
_API = regex(rf"""(?:{_GROUPS})/(?:v[0-9]|\{{\{{|%[sv]|")|kind\W{{1,5}}(?:{_KINDS})\b""")


@lru_cache(maxsize=4096)
def writes_node_object(text: str) -> bool:
    """Tell it from unrendered text: by the object's head, or by its fields if that is computed."""
    if any(word in text for word in _HEAD_WORDS) and _HEAD.search(text):
        return True
    is_shaped = any(field in text for kind in _OURS for field in kind.fields)
    return bool(is_shaped and _COMPUTED_KIND.search(text) and _FIELD.search(text))


def names_node_api(text: str) -> bool:
    return _API.search(text) is not None


def is_chart(project: Project, folder: str) -> bool:
    return project.is_file(posixpath.join(folder, DESCRIPTION))


def is_helper(template: SourceFile) -> bool:
    return names.name_of(template.path).startswith("_")


def has_upstream_settings(defaults: Value) -> bool:
    """Teams call wrappers and charts of pools `karpenter` too. Only a copy has these."""
    return defaults.get("settings", "featureGates").present


def holds_node_object(template: SourceFile) -> bool:
    # A helper that writes a `nodeClassRef` names a kind too, but no API version.
    is_part = is_helper(template) and "apiVersion" not in template.content
    return not is_part and writes_node_object(template.content)


def template_paths(project: Project, folder: str) -> list[str]:
    return project.files_in(posixpath.join(folder, "templates"), recursive=True)


def values_paths(project: Project, folder: str) -> list[str]:
    """List the files that are named or placed as values are, the defaults included."""
    paths = project.files_in(folder, recursive=True)
    inner = tuple(
        path.removesuffix(DESCRIPTION)
        for path in paths
        if path.endswith(f"/{DESCRIPTION}") and names.folder_of(path) != folder
    )
    return [
        path
        for path in paths
        if _VALUES.fullmatch(within(folder, path)) and not path.startswith(inner)
    ]


def is_values_name(name: str) -> bool:
    """Whether a file, by its name in a chart, is certain to be values."""
    return name.startswith("values") and "/" not in name and name.endswith((".yaml", ".yml"))


def within(folder: str, path: str) -> str:
    """Return a path as the chart in `folder` names it."""
    return path[len(folder) + 1 :] if folder else path


def is_chart_template(project: Project, path: str) -> bool:
    """Such a file means nothing until it is rendered."""
    above = names.folders_above(path) if "templates/" in path else ()
    homes = (names.folder_of(one) for one in above if names.name_of(one) == "templates")
    return any(is_chart(project, home) for home in homes)


def belongs_to_chart(project: Project, path: str) -> bool:
    """Whether it is a chart's template or values, or what a template seems to get from `.Files`."""
    for folder in names.folders_above(path) if DESCRIPTION in project.index.by_name else ():
        if is_chart(project, folder):
            name = within(folder, path)
            if name.startswith("templates/") or is_values_name(name):
                return True
            templates = template_paths(project, folder) if names.may_hold_yaml(path) else ()
            if _is_named(name, [*map(project.searchable, project.holding([".Files"], templates))]):
                return True
    return False


def _is_named(name: str, readers: list[bytes]) -> bool:
    """By its whole name, or by its folder and a pattern."""
    starts = [name, *(f"{names.folder_of(name)}/{wild}".lstrip("/") for wild in ("*", "%"))]
    needles = [f'"{start}'.encode() for start in starts if start != "%"]
    return any(needle in reader for reader in readers for needle in needles)
