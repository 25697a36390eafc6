"""Which targets may read which files, before any is expanded."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from nodevet.core.records import NamedTuple
from nodevet.discover import names
from nodevet.discover.index import Index
from nodevet.expand.targets import EVERYTHING, Rank, Target

_BUILDING_ON_EACH_OTHER = (Rank.TERRAFORM, Rank.OVERLAY)


class Reach(NamedTuple):
    """Some files, and the entries of all targets that may lead to one."""

    paths: set[str]
    scopes: set[str]  # every way to name one of them
    seed_scopes: frozenset[str] = frozenset()  # every way to name one of the files alone

    def is_in_bound_of(self, target: Target) -> bool:
        return not self.scopes.isdisjoint(target.may_read)


class Graph:
    def __init__(self, index: Index, targets: Sequence[Target]) -> None:
        self._index = index
        self._targets = targets
        self._readers: dict[str, list[Target]] = defaultdict(list)
        for target in targets:
            for scope in target.may_read:
                self._readers[scope].append(target)

    def above(self, paths: Collection[str], by_path_only: Collection[str] = ()) -> Reach:
        """Follow the bounds up from some files. Not every one counts as found by a search."""
        pending = [scope for path in paths for scope in self._index.scopes_of(path)]
        pending += (scope for path in by_path_only for scope in names.places_of(path))
        reach = Reach({*paths, *by_path_only}, set(), frozenset(pending))
        while pending:
            if (scope := pending.pop()) not in reach.scopes:
                reach.scopes.add(scope)
                for entry in {one.entry for one in self._readers.get(scope, ())} - reach.paths:
                    reach.paths.add(entry)
                    pending += names.places_of(entry)
        return reach

    def referred_to(self) -> list[str]:
        """List the files that no scan starts from, but that some bound names."""
        index, named = self._index, self._readers.keys() - {EVERYTHING}
        excluded = (one for one in index.excluded if not named.isdisjoint(names.places_of(one)))
        return sorted((named & index.listed).difference(index.paths).union(excluded))

    def in_order(self) -> list[Target]:
        """By rank, and each overlay or root after those that may build on it."""
        order: list[Target] = []
        seen: set[object] = {EVERYTHING}

        def users_of(target: Target) -> Iterator[Target]:
            is_base = target.rank in _BUILDING_ON_EACH_OTHER
            # A computed path may cover a root, but only a call names its very folder.
            most = 2 if target.rank is Rank.TERRAFORM else None
            for scope in names.places_of(target.entry)[:most] if is_base else ():
                if (key := (scope, target.rank)) not in seen and scope not in seen:
                    seen.add(key)
                    readers = self._readers.get(scope, ())
                    others = (one for one in readers if one.entry != target.entry)
                    yield from (one for one in others if one.rank is target.rank)

        pending: list[tuple[Target | None, Iterator[Target]]] = [(None, iter(self._targets))]
        while pending:
            user = next((one for one in pending[-1][1] if one not in seen), None)
            if user:
                seen.add(user)
                pending.append((user, users_of(user)))
            elif done := pending.pop()[0]:
                order.append(done)
        return sorted(order, key=lambda target: target.rank)
