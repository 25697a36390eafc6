"""Plants typos in a copy of a real repository, which has few fixable faults of its own."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from nodevet.core.source import Span
from nodevet.core.values import Mapping, Value
from nodevet.plan.plan import Plan
from tools.compare_helm import files_of
from tools.compare_kustomize import NODE_KINDS

_ODDS = {"disruption": 10, "limits": 10, "weight": 10}  # a plain `--fix` leaves most other typos
_ENUMERATED = ("consolidationPolicy", "effect", "operator")
_SHORTEST_WORD = 6
_WORDS_FOR_A_TYPO = 4  # with more typos, an object is no longer known for what it is


def plant_typos(root: Path, most: int, random: Random) -> int:
    """Drop a letter from keys and values of pools and classes, wherever those are written."""
    odds = {
        (span.path, span.start, word): weight
        for span, weight in _words(root)
        if (word := span.file.content[span.start : span.end]).isalpha()
        and len(word) >= _SHORTEST_WORD
    }
    drawn = sorted(sorted(odds), key=lambda place: random.expovariate(odds[place]))
    planted = 0
    for path, start, word in sorted(drawn[: min(most, len(odds) // _WORDS_FOR_A_TYPO)])[::-1]:
        text = (root / path).read_bytes().decode(errors="surrogateescape")
        if text.startswith(word, start):
            gap = start + random.randrange(1, len(word))
            misspelt = text[:gap] + text[gap + 1 :]
            (root / path).write_bytes(misspelt.encode(errors="surrogateescape"))
            planted += 1
    return planted


def _words(root: Path) -> Iterator[tuple[Span, int]]:
    plan = Plan(files_of(root).index)
    plan.expand_nodes()
    for document in (one for made in plan.deployments for one in made.documents):
        for name, value in document.root.get("spec").pairs() if document.kind in NODE_KINDS else ():
            yield from ((span, _ODDS.get(name, 1)) for span in (value.key_span, *_words_in(value)))


def _words_in(value: Value) -> Iterator[Span]:
    for mapping in (one for one in value.walk() if isinstance(one, Mapping)):
        for name, inner in mapping.pairs():
            yield inner.key_span
            if name in _ENUMERATED:
                yield inner.span
