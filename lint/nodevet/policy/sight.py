"""Gives an expression only data about which it cannot be wrong.

What is unknown is left out, so reading it is an error, and CEL's `&&`, `||`, `all` and `exists`
pass over an error when the rest decides. Where a gap would be taken for an answer, as by `has`, the
map or list around it is left out instead.
"""

from collections.abc import Sequence

from nodevet.core import values
from nodevet.core.values import Mapping, Plain, Value
from nodevet.policy.reads import Reads


class OutOfSightError(Exception):
    """What is asked of a value cannot be answered."""


class Sight:
    def __init__(self) -> None:
        self.left_out: set[str] = set()  # the keys

    def data(self, node: Value, reads: Sequence[Reads]) -> Plain:
        """Return the parts that may be read. Raises OutOfSightError."""
        if not reads:
            return True  # only its presence matters
        is_whole = any(one.whole for one in reads)
        if node.unknown or (is_whole and not node.known):
            raise OutOfSightError
        if isinstance(node, Mapping):
            return self._map(node, reads, is_whole)
        if not isinstance(node, values.Sequence):
            return node.plain()
        if node.open:
            raise OutOfSightError
        inner = reads if is_whole else [one.items for one in reads if one.items]
        return [self.data(item, inner) for item in node.items]

    def _map(self, node: Mapping, reads: Sequence[Reads], is_whole: bool) -> Plain:
        if is_whole:
            return {key: self.data(one, reads) for key, one in node.pairs() if not one.absent}
        tested = {name for one in reads for name in one.tested}
        if any(one.counted for one in reads):
            if node.open:
                raise OutOfSightError
            tested.update(node.entries)
        data: dict[str, Plain] = {}
        for name in sorted(tested.union(*(one.fields for one in reads))):
            child = node.get(name)
            inner = [r for one in reads for r in (one.fields.get(name), one.values) if r]
            try:
                if child.unknown and child.text is None:  # it may be null, or not there at all
                    raise OutOfSightError
                if not child.absent:
                    data[name] = self.data(child, inner)
            except OutOfSightError:
                if name in tested:
                    raise
                self.left_out.add(name)
        return data
