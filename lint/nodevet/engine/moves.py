"""Carries entries along with files that have moved, so that they are judged where they now are."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property, reduce
from itertools import takewhile

from nodevet.check.subjects import NODE_GROUP
from nodevet.core.groups import grouped
from nodevet.core.limits import UnreadableError
from nodevet.discover import names
from nodevet.discover.decoding import searchable
from nodevet.discover.revisions import RevisionStore
from nodevet.engine.baselines import recorded_path
from nodevet.engine.views import View, contexts_in, runs_in
from nodevet.expand.targets import Files
from nodevet.suppress.identity import KnownFinding, united, words_in

_LEAST_KEPT = 0.8  # of the words of a file that has no entry to know it by


class Moves:
    """`revision` gives the baseline's last commit, if there is one."""

    def __init__(
        self, view: View, old: Sequence[KnownFinding], revision: Callable[[], RevisionStore | None]
    ) -> None:
        self._view, self._old, self._revision = view, old, cache(revision)
        self._recorded = {view.path_of(one.occurrence.path) for one in old}
        self._contexts, self._runs = cache(contexts_in), cache(runs_in)
        self._is_deleted, self._namesakes = cache(view.is_deleted), cache(self._added_like)

    def entries(self) -> list[KnownFinding]:
        """Files that cannot be told apart each get the entry."""
        staying, moved = [], []
        for path, own in grouped(self._old, lambda one: one.occurrence.path).items():
            heirs = [self._heirs(one) if self._is_deleted(path) else [] for one in own]
            pairs = [*zip(own, heirs, strict=True)]
            staying += [self._at(one, path) for one, paths in pairs if not paths]
            if carried := [self._at(one, heir) for one, paths in pairs for heir in paths]:
                moved.append(carried)
        return staying + reduce(united, moved, list[KnownFinding]())

    @cached_property
    def _files(self) -> Files:
        return self._view.workspace.whole().plan().files

    def _heirs(self, entry: KnownFinding) -> list[str]:
        """As for `check`, only a file with no entries can be one. Git narrows the search."""
        old, index = self._view.path_of(entry.occurrence.path), self._files.index
        revision = self._revision()
        changed = revision.changed if revision and old in revision.changed else frozenset()
        paths = changed & index.listed if changed else {*index.paths, *index.excluded}
        ranks = {
            path: (likeness, _shared(old[::-1], path[::-1]))
            for path in paths - self._recorded
            if _format(path) == _format(old)
            and (likeness := self._likeness(entry, path, is_changed=bool(changed)))
        }
        best = max(ranks.values(), default=None)
        return [self._named(path) for path in sorted(ranks) if ranks[path] == best]

    def _likeness(self, entry: KnownFinding, path: str, *, is_changed: bool) -> int:
        """Its lines are a sure sign. Its words are one only beside a name, in a changed file."""
        has_name = names.name_of(path) == names.name_of(entry.occurrence.path)
        if not (file := self._files.read(path)):
            return is_changed and has_name
        name = entry.occurrence.object.partition("/")[2]
        has_object = bool(name) and name in file.content and name in words_in(file.content)
        if self._contexts(file)[entry.context]:
            return 2 + has_object
        is_likely = is_changed and (has_name or has_object)
        return is_likely and entry.occurrence.digest in self._runs(file)

    def _at(self, entry: KnownFinding, path: str) -> KnownFinding:
        """Return it in a file, with the present names of all that it rests on."""
        old, _, name, _ = entry.occurrence
        needs = {one for then in entry.judged for one in then.needs if self._is_deleted(one)}
        now = {
            need: max(others, key=lambda one: (_shared(need[::-1], one[::-1]), _shared(path, one)))
            for need in needs
            if (others := self._namesakes(need))
        } | {old: path}
        if name == NODE_GROUP + self._view.path_of(old):  # a script that stands alone
            name = NODE_GROUP + self._view.path_of(path)
        return entry._replace(
            occurrence=entry.occurrence._replace(path=path, object=name),
            judged=frozenset(then.renamed(now) for then in entry.judged),
        )

    def _added_like(self, recorded: str) -> list[str]:
        """List the new files with the name of a deleted one, and with most of its words."""
        old, revision = self._view.path_of(recorded), self._revision()
        if not (revision and old in revision.changed):
            return []
        same = (one for one in revision.changed if names.name_of(one) == names.name_of(old))
        with suppress(UnreadableError):
            was = _words(searchable(revision.load(old) or b""))
            return [
                self._named(path)
                for path in sorted({*same}.difference(revision.paths))
                if (was & _words(self._files.searchable(path))).total() > _LEAST_KEPT * was.total()
            ]
        return []

    def _named(self, path: str) -> str:
        return recorded_path(self._view.workspace.places, path)


def _format(path: str) -> str:
    return "yaml" if names.may_hold_yaml(path) else "hcl" if names.is_hcl(path) else ""


def _shared(one: str, other: str) -> int:
    """Count the leading steps that two paths have in common."""
    pairs = zip(one.split("/"), other.split("/"), strict=False)
    return len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])


def _words(data: bytes) -> Counter[str]:
    return Counter(words_in(data.decode(errors="replace")))
