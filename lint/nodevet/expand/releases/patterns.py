"""Values files that a placeholder names, as in `values-{{name}}.yaml`."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from nodevet.discover import names
from nodevet.discover.project import Project
from nodevet.expand.chart_layout import DESCRIPTION
from nodevet.read.placeholders import find_placeholders

Bindings = dict[str, str]  # what each placeholder stands for

MOST_MATCHES = 500
_MOST_PLACEHOLDERS = 4  # in one path; matching more could take very long


def filled(written: str, bindings: Bindings) -> str:
    for start, end in reversed(list(find_placeholders(written))):
        value = bindings.get(_key(written[start:end]), written[start:end])
        written = written[:start] + value + written[end:]
    return written


def matches(project: Project, pattern: str, taken: Collection[str]) -> list[Bindings]:
    """Match a path from the root with the files that are no manifests, and are not `taken`."""
    places = list(find_placeholders(pattern))
    if not places or len(places) > _MOST_PLACEHOLDERS:
        return []
    keys = [_key(pattern[start:end]) for start, end in places]
    edges = [0, *(edge for place in places for edge in place), len(pattern)]
    literals = [pattern[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    literals = posixpath.normpath("\0".join(literals)).split("\0")
    if len(literals) != len(keys) + 1:
        return []
    shape = re.compile("([^/]+)".join(map(re.escape, literals)))
    found = []
    for match in filter(None, map(shape.fullmatch, project.of_kind(""))):
        pairs = list(zip(keys, match.groups(), strict=True))
        is_free = match[0] not in taken and names.name_of(match[0]) != DESCRIPTION
        if is_free and len(set(pairs)) == len(set(keys)):
            found.append(dict(pairs))
    return found


def combined(options: Sequence[list[Bindings]]) -> list[Bindings]:
    """Join the matches of several patterns. A placeholder has one value in all of them."""
    joined: list[Bindings] = [{}]
    for found in options:
        joined = list(islice(_joined(joined, found), MOST_MATCHES + 1))
    return list({frozenset(one.items()): one for one in joined}.values())


def _joined(earlier: list[Bindings], later: list[Bindings]) -> Iterator[Bindings]:
    for one in earlier:
        yield from [one | other for other in later if _agree(one, other)] or [one]
    yield from (other for other in later if not any(_agree(one, other) for one in earlier))


def _agree(one: Bindings, other: Bindings) -> bool:
    return all(other.get(key, value) == value for key, value in one.items())


def _key(placeholder: str) -> str:
    return placeholder.strip("${}-. ")
