"""The CEL library is the oracle, on known values and on each way to fill in unknown ones."""

import random
from itertools import product

import pytest

from nodevet.core import cel
from nodevet.core.text import Text
from nodevet.core.trees import located
from nodevet.core.values import Unknown
from nodevet.policy.evaluator import Evaluator
from nodevet.policy.explaining import explained
from nodevet.policy.functions import FUNCTIONS, PREDICATES
from nodevet.policy.syntax import tree_of
from nodevet.policy.terms import Failure
from tests.support.extras import needs_cel

pytestmark = needs_cel

WHERE = Text("x", [])
DATA = {"n": 2, "zero": 0, "s": "ab", "t": True, "l": [1, 2], "m": {"a": 1}, "ms": [{"a": 1}, {}]}
FILLINGS = ([0, 3, "ab", True, False, [1], {"a": 2}], [[], [2], [0, 7]], [{}, {"b": 2}])
SHAPES = {
    "B": "B&&B B||B !(B) (B?B:B) (N<N) (N>=N) (N==N) (L==L) (M!=M) (N~in~L) (S~in~M) has(M.a) "
    "has(M.b) L.all(x,x>N) L.exists(x,x==N) L.exists_one(x,x>N) M.all(k,k==S) M.?b.hasValue() "
    "o.ms.all(e,e.a>N) o.ms.exists(e,e.a>N) S.startsWith(S) (type(N)==int) cel.bind(v,B,v||B)",
    "N": "(N+N) (N/N) size(L) size(M) L[N] M.a M[S] M.?b.orValue(N) L[?N].orValue(N) (B?N:N) "
    "L.first().orValue(N) math.greatest(N,N) M.?a.optMap(y,y+1).orValue(N) M.?b.or(M.?a).value()",
    "L": "(L+L) [N,N] L.map(x,x+N) L.filter(x,x>N) L.map(x,B,1) (B?L:L) [?M.?b,N] L.sortBy(x,-x)",
    "M": "{'a':N} (B?M:M) {?'b':M.?b}",
    "S": "(S+S) string(N)",
}
LEAVES = {
    "B": "true false o.t o.u o.gone",
    "N": "1 2 o.n o.zero o.u o.gone",
    "L": "[1] o.l o.ol o.u",
    "M": "o.m o.om o.u",
    "S": "'a' 'b' o.s o.u",
}


def generated(chance, kind, depth):
    if not depth or chance.random() < 0.15:
        return f"dyn({chance.choice(LEAVES[kind].split())})"
    shape = (
        chance.choice(SHAPES[kind].split()).replace("optMap", "opt#ap").replace("sortBy", "sort@y")
    )
    parts = (generated(chance, one, depth - 1) if one in SHAPES else one for one in shape)
    return f"dyn({''.join(parts)})".translate(str.maketrans("~#@", " MB"))


def compiled(source):
    return cel.compile_expression(source, ("o",), FUNCTIONS, PREDICATES)


def by_library(program, data):
    try:
        result = program.evaluate({"o": data})
    except cel.CelError:
        return "fails"
    return result if isinstance(result, bool) else "fails"


def by_us(root, tree):
    evaluator = Evaluator({"o": tree})
    result = evaluator.result_of(root)
    return (
        "fails" if isinstance(result, Failure) and explained(result, evaluator) else result.boolean
    )


def filled(unknown, more_items, more_keys):
    return DATA | {"u": unknown, "ol": [1, *more_items], "om": {"a": 1, **more_keys}}


def test_it_agrees_with_the_library_and_blames_no_unknown():
    chance, known = random.Random(1), located(filled(0, [], {}), WHERE)
    items, keys = known.get("ol"), known.get("om")
    gaps = {
        "ol": items.with_items(items.items, open=True),
        "om": keys.with_entries(keys.entries, open=True),
    }
    vague = known.with_entries(known.entries | gaps | {"u": Unknown(WHERE)})
    worlds, seen = [filled(*one) for one in product(*FILLINGS)], set()
    for _ in range(400):
        source = generated(chance, "B", 3)
        program, world = compiled(source), chance.choice(worlds)
        root = tree_of(program)
        assert by_us(root, located(world, WHERE)) == by_library(program, world), (source, world)
        seen.add(ours := by_us(root, vague))
        if ours in (False, "fails"):
            assert not any(by_library(program, one) is True for one in worlds), source
    assert seen == {True, False, None, "fails"}


@pytest.mark.parametrize(
    "source",
    [
        "duration('1h') + duration('30m') == duration('90m') && duration('1s') > duration('1ms')",
        "timestamp('2026-01-31T00:00:00Z') + duration('24h') > timestamp('2026-01-31T12:00:00Z')",
        "timestamp('2026-01-31T00:00:00Z').getFullYear() == 2026",
        "uint(o.n) + 1u == 3u && dyn(2u) == o.n && 1u < 2u",
        "bytes(o.s) == b'ab' && size(b'\\xff') == 1",
        "-o.n == -2 && 1.5 * 2.0 == 3.0 && 7 % o.n == 1 && -7 / o.n == -3",
        "'%s-%d'.format([o.s, o.n]) == 'ab-2' && strings.quote('a') == '\"a\"'",
        "type(o.m) == map && type(null) == null_type && type(type(1)) == type",
        "{'a': null}.a == null && {1: 'a'}[1] == 'a' && dyn(true) != 1",
        "optional.of(1) == o.m.?a && optional.none() != o.m.?a && !has(o.?gone.a)",
        "!optional.ofNonZeroValue(o.zero).hasValue() && o.l.last().value() == 2",
        "[o.l, [1]].flatten().distinct() == o.l && ['a', 'b'].join() == o.s",
        "matches(o.s, '^a') && 'b' > o.s && false < true",
    ],
)
def test_every_type_of_value_is_understood(source):
    program = compiled(source)
    assert by_library(program, DATA) is by_us(tree_of(program), located(DATA, WHERE)) is True
