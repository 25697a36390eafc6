"""One scan of a project, as far as it can vouch for the entries of a baseline."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from nodevet.check.results import Hit, Result
from nodevet.check.secrecy import safe_text
from nodevet.check.subjects import Owner, name_of, owner_of, partners_of, shapers_of
from nodevet.core.groups import grouped
from nodevet.core.source import SourceFile
from nodevet.discover.names import STDIN_PATH
from nodevet.engine.analysis import examine
from nodevet.engine.baselines import OUTSIDE, entries_of, recorded_path, scanned_path
from nodevet.engine.coverage import Coverage
from nodevet.engine.selection import Selection
from nodevet.engine.sight import Gap, Place, Sight
from nodevet.engine.workspace import Workspace
from nodevet.expand.model import TargetKind
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.inventory.lifecycle import data_date
from nodevet.suppress.identity import (
    MOST_WORDS,
    VALUES,
    Judgement,
    KnownFinding,
    context_at,
    digest_of,
    words_in,
)
from nodevet.suppress.masking import digested_line

_DAY, _VAR = "today", "var "


class View:
    def __init__(self, workspace: Workspace) -> None:
        selection = Selection(workspace)
        self.workspace, self._places = workspace, workspace.places
        self.now = examine(workspace, selection, workspace.scan())
        self.coverage = Coverage(workspace, self.now.scan)
        self._sight = Sight(workspace, selection, self.now)
        given = (file.path for file in workspace.values_files)
        self._given_files = {recorded_path(self._places, path): path for path in given}
        self._gaps = cache(self._digested_gaps)
        self._results = grouped(self.now.results, lambda one: (one.span.path, one.rule.id))

    def entries(self) -> Iterator[tuple[Result, KnownFinding]]:
        for result in self.now.results:
            for entry in entries_of(result, self.now, self._places):
                yield result, entry._replace(judged=frozenset([self._judgement(result, entry)]))

    def _judgement(self, result: Result, entry: KnownFinding) -> Judgement:
        def recorded(paths: Iterable[str]) -> frozenset[str]:
            return frozenset(recorded_path(self._places, p) for p in paths if p != result.span.path)

        name = entry.occurrence.object
        hits = [hit for hit in result.hits if name_of(owner_of(hit.subject)) == name]
        deployers = {path for hit in hits for path in _deployers_of(hit)}
        if not name:  # with no object to ask, whatever reads its file
            readers = self._sight.readers(result.span.path)
            entries = (one.target.entry for done in readers for one in done.lineage)
            deployers.update(filter(self._sight.takes_part, entries))
        needs = recorded(deployers.union(*map(_grounds_of, hits)))
        given, bearing = self._given(entry, needs)
        return Judgement(
            frozenset((name, given[name]) for name in bearing),
            needs,
            recorded(filter(self._sight.takes_part, deployers)),
            frozenset(self._gaps_of(entry, needs) | self._suspicions(entry, needs)),
        )

    def path_of(self, recorded: str) -> str:
        return self._given_files.get(recorded) or scanned_path(self._places, recorded)

    def is_chosen(self, path: str) -> bool:
        if path == STDIN_PATH and self.workspace.request.stdin is None:
            return self._places.is_chosen("")
        return self.coverage.has_path(self.path_of(path))

    def is_deleted(self, path: str) -> bool:
        return not path.startswith(OUTSIDE) and self._sight.is_deleted(self.path_of(path))

    def is_given_the_same(self, entry: KnownFinding, then: Judgement) -> bool:
        """A later day is as good, since nothing grows younger."""
        (now, bearing), said = self._given(entry, then.needs), dict(then.given)
        if _DAY in said and said[_DAY] <= now.get(_DAY, str(data_date())):
            del said[_DAY]
            bearing -= {_DAY}
        return said.items() <= now.items() and bearing <= said.keys()

    def blindness(self, entry: KnownFinding, then: Judgement) -> str | None:
        """Say what it does not see, of all that was in sight when the entry was accepted."""
        gaps = self._gaps_of(entry, then.needs)
        if new := gaps.keys() - then.gaps:
            return min(gaps[one] for one in new)
        if idle := self._idle(entry, then.deployers):
            is_judged = self._sight.has_object(self._place(entry)) and not self._stands(entry)
            if not is_judged:
                return f"`{min(idle)}` no longer leads to nodes"
        gaps = self._suspicions(entry, then.needs)
        reasons = [gaps[one] for one in gaps.keys() - then.gaps]
        reasons += (f"`{one}` is out of sight" for one in self._sight.locked(self._place(entry)))
        return min(reasons) if reasons and self._stands(entry) else None

    def has_lost(self, entry: KnownFinding, then: Judgement, now: Judgement) -> bool:
        """Whether it no longer rests on some file just because that is out of sight."""
        sight, rule = self._sight, entry.occurrence.rule
        paths = [*map(self.path_of, then.needs - now.needs)]
        is_unread = any([*sight.in_file(one), *sight.in_settings(rule, one)] for one in paths)
        idle = self._idle(entry, then.deployers - now.deployers)
        return is_unread or bool(idle or sight.parted(self._place(entry), paths))

    def _idle(self, entry: KnownFinding, deployers: Iterable[str]) -> list[str]:
        """A damaged root or release may be passed over in silence."""
        sight, own = self._sight, self.path_of(entry.occurrence.path)
        paths = (one for one in deployers if not sight.takes_part(self.path_of(one)))
        return [one for one in paths if not sight.has_given_up(self.path_of(one), own)]

    def doubt_about_early(self, entry: KnownFinding) -> str | None:
        """An early entry does not say how it was judged, so only an edit of its place ends it."""
        if self._has_lines(entry) or self._has_words(entry):
            return "an earlier nodevet accepted it, with flags unknown"
        gaps = self._gaps_of(entry._replace(advisories=frozenset()), frozenset()).values()
        return min((one for one in gaps if not one.endswith(" version is unknown")), default=None)

    def _given(self, entry: KnownFinding, needs: Iterable[str]) -> tuple[dict[str, str], set[str]]:
        """Return all that flags and settings say, and the names of what bears on this place."""
        scan, request = self.now.scan, self.workspace.request
        own = self.path_of(entry.occurrence.path)
        readers = self._sight.readers(own)
        paths = {own, *map(self.path_of, needs)}
        versions = [scan.stated([one]).versions([one]) for one in paths]
        given = {
            "kubernetes": _joined(one.kubernetes for one in versions),
            "karpenter": _joined(one.karpenter for one in versions),
            _DAY: str(request.today or ""),
            "crd": self._named(scan.options.crd_files, request.crd),
        }
        bearing = {name for name, value in given.items() if value}
        values = self.workspace.values_files
        given[VALUES] = self._named(values, request.values)
        used = paths.union(*(done.files.uses for done in readers))
        if any(file.path in used for file in values):
            bearing.add(VALUES)
        for name in (names := {name for one in paths for name in scan.stated([one]).variables}):
            said = (scan.stated([one]).variables.get(name) for one in paths)
            given[_VAR + name] = digest_of([safe_text(f"{name}={_joined(said)}")], 6)
        files = scan.project.apart()
        above = (one for done in readers for one in done.lineage) if names else ()
        read = files.index.listed & paths.union(*(one.files.reads for one in above))
        is_terraform = any(one.target.kind is TargetKind.TERRAFORM for one in readers)
        for name in names:
            if (is_terraform and name.startswith("TF_")) or files.holding([name], read):
                bearing.add(_VAR + name)
        return given, bearing

    def _named(self, files: Iterable[SourceFile], arguments: Sequence[str]) -> str:
        """Two files outside the project may have one name. The way to them is one clone's."""
        names = (recorded_path(self._places, one.path) for one in files)
        return " ".join(
            f"{name}#{digest_of(arguments, 6)}" if name.startswith(OUTSIDE) else name
            for name in names
        )

    def _gaps_of(self, entry: KnownFinding, needs: frozenset[str]) -> dict[str, str]:
        return self._gaps(self._place(entry), needs, bool(entry.advisories))

    def _suspicions(self, entry: KnownFinding, needs: Iterable[str]) -> dict[str, str]:
        return _digested(self._sight.suspicions(self._place(entry), [*map(self.path_of, needs)]))

    def _place(self, entry: KnownFinding) -> Place:
        path, rule, name, _ = entry.occurrence
        return Place(self.path_of(path), rule, name)

    def _digested_gaps(
        self, place: Place, needs: frozenset[str], has_advisories: bool
    ) -> dict[str, str]:
        paths = {*map(self.path_of, needs)}
        gaps = self._sight.gaps(place, paths)
        if has_advisories:
            stated = (self.now.scan.stated([one]) for one in (place.path, *paths))
            texts = sorted({file.content for one in stated for file in one.advisory_files})
            words = " ".join(word for text in texts for word in words_in(text))
            gaps[Gap("the project's own advisories have changed", words)] = 1
        return _digested(gaps)

    def _stands(self, entry: KnownFinding) -> bool:
        """Whether the words that it points at may still be there. Too many have no digest."""
        digests = (one.occurrence.digest for one in self._reported_like(entry))
        is_there = entry.occurrence.digest in (digest_of([]), *digests)
        return is_there or self._has_lines(entry) or self._has_words(entry)

    def _has_lines(self, entry: KnownFinding) -> bool:
        """Whether its file has them in more places than are still reported."""
        file = self._file(self.path_of(entry.occurrence.path))
        reported = sum(one.context == entry.context for one in self._reported_like(entry))
        return file is not None and contexts_in(file)[entry.context] > reported

    def _has_words(self, entry: KnownFinding) -> bool:
        file, digest = self._file(self.path_of(entry.occurrence.path)), entry.occurrence.digest
        reported = sum(one.occurrence.digest == digest for one in self._reported_like(entry))
        return file is not None and runs_in(file)[digest] > reported

    def _reported_like(self, entry: KnownFinding) -> Iterable[KnownFinding]:
        """One for each line, of the findings of its rule in its file."""
        results = self._results[self.path_of(entry.occurrence.path), entry.occurrence.rule]
        return {one.span.line: next(self.now.identities.entries(one)) for one in results}.values()

    def _file(self, path: str) -> SourceFile | None:
        given = (file for file in self.workspace.values_files if file.path == path)
        return next(given, None) or self.now.scan.project.apart().read(path)


def _digested(gaps: Counter[Gap]) -> dict[str, str]:
    """Return their reasons by their digests. A second one of a sort is another."""
    return {
        digest_of([safe_text(gap.reason), gap.detail, str(nth)], 5): safe_text(gap.reason)
        for gap, count in gaps.items()
        for nth in range(count)
    }


def _owners_of(hit: Hit) -> list[Owner]:
    owner = owner_of(hit.subject)
    return [owner, *(partners_of(owner) if hit.rule.joint else ())] if owner else []


def _deployers_of(hit: Hit) -> Iterator[str]:
    for deployment in (hit.subject, *(one.deployment for one in _owners_of(hit))):
        if isinstance(deployment, Deployment) and deployment.kind is not TargetKind.FOLDER:
            yield from (one.span.path for one in deployment.expansion.lineage)
            yield from filter(deployment.scan.project.index.listed.__contains__, deployment.anchors)


def _grounds_of(hit: Hit) -> Iterator[str]:
    """What a finding names, and what defines or shapes its objects."""
    yield from (one.span.path for one in hit.finding.related)
    for owner in _owners_of(hit):
        yield owner.span.path
        yield from (one.span.path for one in shapers_of(owner))


@lru_cache(maxsize=1)  # entries are sorted by path
def contexts_in(file: SourceFile) -> Counter[str]:
    """A blank line may have the context of its neighbour, and does not count as a second place."""
    numbers = grouped(range(1, len(file.line_starts) + 1), lambda n: bool(words_in(file.line(n))))
    blank = {context_at(file, number) for number in numbers[False]}
    return Counter(context_at(file, number) for number in numbers[True]) | Counter(blank)


@lru_cache(maxsize=1)
def runs_in(file: SourceFile) -> Counter[str]:
    """Count the digests of all that a finding may point at."""
    lines = (digested_line(file, number + 1) for number in range(len(file.line_starts)))
    words = [word for line in lines for word in words_in(line)]
    return Counter(
        digest_of(sorted(words[start:end]))
        for start in range(len(words))
        for end in range(start + 1, min(start + MOST_WORDS, len(words)) + 1)
    )


def _joined(values: Iterable[object]) -> str:
    return " ".join(sorted({str(one) for one in values if one is not None}))
