"""Decides what is said of a build's flaws: errors, lines under `skipped`, or nothing."""

from collections.abc import Iterator

from nodevet.catalogue import NODE_OBJECTS, NODES, sounds_like_nodes
from nodevet.core.diagnostics import Skipped
from nodevet.core.source import Related
from nodevet.core.wording import quoted
from nodevet.discover import names
from nodevet.expand.gitops.build import Build
from nodevet.expand.gitops.flaws import Flaw
from nodevet.expand.gitops.strays import heirs_of, is_lacking, may_be_edited
from nodevet.expand.manifests import is_evidently_ours
from nodevet.expand.model import Expansion
from nodevet.expand.references import KUSTOMIZATION_NAMES
from nodevet.expand.targets import Files
from nodevet.read.placeholders import has_placeholder


def report_build(files: Files, build: Build, made: Expansion) -> None:
    if files.query is not NODES:
        return
    flaws = list(_flaws(build))
    unread = [gap for one in build.tree for gap in one.gaps]
    is_of_nodes = bool(flaws) and _is_of_nodes(files, build, made, [flaw for _, flaw in flaws])
    for owner, flaw in flaws:
        if flaw.in_file and flaw.in_file in _reported(files):
            continue
        if not is_of_nodes:
            unread += [Skipped.at(flaw.span, flaw.cause)] * bool(flaw.missing or flaw.in_file)
        elif excuse := _excuse(files, build, owner, flaw):
            files.diagnostics.skip_at(flaw.span, flaw.cause + excuse)
        else:
            is_own = names.name_of(owner.entry.path) in KUSTOMIZATION_NAMES
            name = (names.folder_of(owner.entry.path) or ".") if is_own else made.name
            related = (*flaw.related, Related(build.entry, f"deployed by this {made.kind}"))
            subject = f"The overlay {quoted(name)}" if name != "." else "The kustomization"
            files.diagnostics.refuse(flaw.span, subject, flaw.cause, flaw.remedy, *related)
    for gap in unread:
        is_shaped = made.documents or _installs_pools(files, made)
        if is_shaped or sounds_like_nodes(" ".join(gap)) or _hides_nodes(files, gap.path):
            files.diagnostics.skip(*gap)


def _flaws(build: Build) -> Iterator[tuple[Build, Flaw]]:
    yield from ((one, flaw) for one in build.tree for flaw in (*one.flaws, *one.slips))
    # The steps of a kustomization that was misread may fail for that very reason.
    if not any(one.is_misread or (one.slips and one is not build.rewritten) for one in build.tree):
        failures = ((one, one.failures.get(build.judged, ())) for one in build.tree)
        yield from ((one, flaw) for one, flaws in failures for flaw in flaws)


def _reported(files: Files) -> set[str]:
    return {one.path for one in files.diagnostics.failures}


def _excuse(files: Files, build: Build, owner: Build, flaw: Flaw) -> str | None:
    """Return the end of a sentence that says why the deployment may yet succeed."""
    if build.is_foreign and flaw.span.path == build.entry.path:
        return ", but the source may be another repository or revision"
    if build.has_plugin and not flaw.in_file:
        return ", but a plugin of Argo CD may change that"
    if owner.is_component and owner in build.bases:
        return ", but nothing in sight uses this component"
    if owner is build.rewritten and flaw in owner.slips:
        return ", which Flux passes over"
    is_of_step = flaw not in owner.flaws and flaw not in owner.slips
    is_guessed = is_of_step and any(one.is_guessed for one in owner.tree)
    if is_guessed or has_placeholder(owner.entry.path) or owner.is_template:
        return ", but a placeholder may change that"
    apart = files.apart()  # what it looks at takes no part in any node
    if flaw.missing is not None and not is_lacking(apart, flaw.missing):
        return " among the scanned files, but it may be made or fetched before the build"
    parts = (path for one in owner.tree for path in (*one.inputs, *one.resources, *one.data_files))
    if is_of_step and may_be_edited(apart, parts):
        return ", but a script or `kustomize edit` may add to the overlay"
    return None


def _is_of_nodes(files: Files, build: Build, made: Expansion, flaws: list[Flaw]) -> bool:
    """Whether it makes nodes, or by all signs would if it were whole."""
    if made.bears_on_nodes or _installs_pools(files, made):
        return True
    own = [build.entry.path] * (names.name_of(build.entry.path) in KUSTOMIZATION_NAMES)
    if any(map(files.led_to_nodes, [*own, *filter(None, (one.missing for one in flaws))])):
        return True
    resources = files.holding(NODE_OBJECTS.words, (p for one in build.tree for p in one.resources))
    if any(is_evidently_ours(files.searchable(path)) for path in resources):
        return True
    misread = (one.entry.path for one in build.tree if one.slips or one.is_misread)
    naming = files.holding(NODE_OBJECTS.words, build.patches)
    if any(map(files.leads_to_nodes, (*misread, *naming))):
        return True
    return any(_was_of_nodes(files, one.missing, one.span.path) for one in flaws if one.missing)


def _installs_pools(files: Files, made: Expansion) -> bool:
    charts = (one.local_chart for one in made.releases if one.local_chart is not None)
    return any(files.leads_to_nodes(names.all_below(one)) for one in charts)


def _was_of_nodes(files: Files, missing: str, user: str) -> bool:
    *_, folder, name = f"/{missing}".split("/")
    if sounds_like_nodes(f"{folder}/{name}"):
        return True
    return any(map(files.leads_to_nodes, heirs_of(files.index, missing, user)))


def _hides_nodes(files: Files, path: str) -> bool:
    """A kustomization that does not parse shows no objects, yet it may name a file of ours."""
    stream = files.stream(path)
    return (stream is None or bool(stream.failures)) and files.leads_to_nodes(path)
