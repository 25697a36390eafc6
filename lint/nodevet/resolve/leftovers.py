"""Loose objects that the project shows to be deployed by nothing."""

from nodevet.core.patterns import regex
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.discover.pipelines import command_lines
from nodevet.expand.chart_layout import DESCRIPTION
from nodevet.expand.model import TargetKind
from nodevet.resolve.objects import PATCH_WORD, KarpenterObject, is_named_patch

# Helm prints this above each document. A subchart's name follows `charts/`.
_SOURCE = regex(r"# Source: (?:\S+/charts/)?([^/\s]+)/(templates/\S+)")
_CHANGES = regex(r" (?:apply|create|replace|patch) (?!.*--dry-run)")
_GIVEN = regex(r"""(?:-R?f|--filename|--patch-file)[ =]+["']?([^\s"']+)""")
_COMPUTED = regex(r"^\$[^/]*|/[^/]*[$*].*")


def why_left_over(one: KarpenterObject) -> str | None:
    """Return a clause. An overlay or application that uses the file makes a deployment of it."""
    if one.deployment.kind is not TargetKind.FOLDER:
        return None
    if _is_meant_as_patch(one) and one.deployment.scan.has_overlays:
        reason = "no overlay uses this patch"
    elif template := _rendered_from(one):
        reason = f"this is a copy of what Helm once made of {quoted(template)}"
    else:
        return None
    return None if one.deployment.scan.project.index.once(_is_applied, one.span.path) else reason


def _is_applied(index: Index, path: str) -> bool:
    """Whether a script gives the file, or a folder above it, to kubectl."""
    lines = (one.decode(errors="replace") for one in index.once(command_lines, "kubectl"))
    given = (one for line in lines if _CHANGES.search(line) for one in _GIVEN.findall(line))
    # A variable may be any folder, and a script may run in any.
    fixed = (_COMPUTED.sub("", one).strip("./") for one in given)
    return any(f"/{one}/" in f"/{path}/" for one in fixed if one)


def _is_meant_as_patch(one: KarpenterObject) -> bool:
    """A slip can make a whole object look like a fragment, so its path has to say so too."""
    if one.patch:
        return bool(PATCH_WORD.search(one.span.path))
    return type(one) is KarpenterObject and is_named_patch(one.span.path)


def _rendered_from(one: KarpenterObject) -> str | None:
    head, project = one.written.get("kind").span, one.deployment.scan.project
    content = head.file.content
    source = _SOURCE.search(content, content.rfind("\n---", 0, head.start) + 1, head.start)
    if source is None:
        return None
    for description in project.named(DESCRIPTION):
        template = project.find(names.folder_of(description), source[2])
        stream = project.apart().stream(description) if template else None
        if stream and stream.first.get("name").string == source[1]:
            return template
    return None
