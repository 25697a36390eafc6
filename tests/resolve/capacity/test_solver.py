"""The solver against a plain filter over the table, which shares no code with it."""

import csv
import operator
from itertools import combinations

from hypothesis import example, given, settings
from hypothesis import strategies as st

from nodevet.core.facts import bundled_text
from nodevet.resolve.capacity.labels import EC2_PREFIX
from nodevet.resolve.capacity.requirements import Term
from nodevet.resolve.capacity.solver import Clash, solve

TABLE = csv.DictReader(bundled_text("facts/instance-types.csv").splitlines())
ROWS = [row for row in TABLE if row["cpu"]]
COMPARE = {"Gt": operator.gt, "Gte": operator.ge, "Lt": operator.lt, "Lte": operator.le}
COLUMNS = {"kubernetes.io/arch": "arch", "node.kubernetes.io/instance-type": "name"} | {
    EC2_PREFIX + column.replace("_", "-"): column
    for column in (
        *("category", "family", "size", "generation", "cpu", "memory"),
        *("hypervisor", "gpu_name", "gpu_count", "local_nvme"),
    )
}
VALUES = {key: sorted({row[column] for row in ROWS} - {""}) for key, column in COLUMNS.items()}
GPUS = EC2_PREFIX + "gpu-count"


def terms_on(key):
    values = st.sampled_from(VALUES[key])
    lists = st.tuples(st.sampled_from(["In", "NotIn"]), st.lists(values, min_size=1, max_size=6))
    shapes = [lists, lists, st.tuples(st.sampled_from(["Exists", "DoesNotExist"]), st.just([]))]
    if VALUES[key][0].isdigit():
        shapes += [st.tuples(st.sampled_from(list(COMPARE)), values.map(lambda one: [one]))] * 2
    terms = st.one_of(shapes).map(lambda shape: Term(key, shape[0], tuple(shape[1])))
    return st.lists(terms, min_size=1, max_size=3)


REQUIREMENTS = st.lists(st.sampled_from(list(COLUMNS)).flatmap(terms_on), max_size=3).map(
    lambda groups: tuple(term for group in groups for term in group)
)


def passes(value, term):
    if term.operator in COMPARE:
        return value.lstrip("-").isdigit() and COMPARE[term.operator](
            int(value), int(term.values[0])
        )
    if term.operator in ("In", "NotIn"):
        return (value in term.values) == (term.operator == "In")
    return term.operator == "Exists"


def passes_without_label(terms):
    """Karpenter's reading: no value is left, or what is left is "all but some"."""
    written = {value for term in terms for value in term.values}
    nearby = {str(int(one) + step) for one in written if one.isdigit() for step in (-1, 1)}
    if not any(all(passes(one, term) for term in terms) for one in {*written, *nearby, "other"}):
        return True
    others = [term for term in terms if term.operator != "NotIn"]
    excluded = [value for term in terms if term.operator == "NotIn" for value in term.values]
    return all(term.operator != "In" for term in terms) and any(
        all(passes(value, term) for term in others) for value in excluded
    )


def plain_filter(terms, among=None):
    """Return the names that meet `terms`, which are some of `among`."""
    rows = ROWS
    for term in terms:
        column = COLUMNS[term.key]
        lenient = passes_without_label([one for one in among or terms if one.key == term.key])
        rows = [
            row
            for row in rows
            if (passes(row[column], term) if row[column] or column == "hypervisor" else lenient)
        ]
    return {row["name"] for row in rows}


@settings(max_examples=300)
@given(REQUIREMENTS)
@example((Term(GPUS, "Gt", ("1",)), Term(GPUS, "NotIn", ("4",))))
@example((Term(GPUS, "Gt", ("1",)), Term(GPUS, "NotIn", ("1",))))
@example((Term(GPUS, "In", ("1",)), Term(GPUS, "In", ("4",))))
def test_the_candidates_are_those_of_a_plain_filter(terms):
    assert set(solve(terms, EC2_PREFIX).candidates.names) == plain_filter(terms)


@settings(max_examples=200)
@given(REQUIREMENTS)
def test_no_candidate_means_a_conflict_that_no_fewer_terms_cause(terms):
    solution = solve(terms, EC2_PREFIX)
    if solution.clash is Clash.NO_INSTANCE_TYPE:
        culprits = [terms[position] for position in solution.culprits]
        assert not plain_filter(culprits, terms)
        assert all(plain_filter(some, terms) for some in combinations(terms, len(culprits) - 1))
    elif solution.clash is None:
        assert solution.open_ended or plain_filter(terms)


def test_hundreds_of_terms_still_get_a_conflict_with_nothing_to_spare():
    cpu = EC2_PREFIX + "cpu"
    padding = tuple(Term(cpu, "NotIn", (str(1000 + number),)) for number in range(400))
    clashing = (Term(EC2_PREFIX + "family", "In", ("t3",)), Term(cpu, "Gt", ("8",)))
    assert solve(padding + clashing, EC2_PREFIX).culprits == (400, 401)
