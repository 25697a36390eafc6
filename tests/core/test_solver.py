"""The solver against brute force, over a domain that holds every constant with room around it."""

import operator
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from nodevet.core.choices import Choices, explore
from nodevet.core.solver import Name, Solver

SIGNS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
X, Y = Name("x"), Name("y")


class Scripted(Choices):
    def __init__(self, answers):
        super().__init__()
        self._answers = iter(answers)

    def answer(self, condition, usual=None):
        return next(self._answers)


def questions(constants, names=(X, Y)):
    name, constant, sign = map(st.sampled_from, (names, constants, sorted(SIGNS)))
    membership = st.tuples(name, st.just("in"), st.lists(constant, max_size=2))
    either_way = st.tuples(name, sign, constant) | st.tuples(constant, sign, name)
    return st.lists(either_way | membership, min_size=1, max_size=5)


def by_solver(asked):
    """Every list of answers that some run of choices gives."""
    most_choices = sum(len(right) if sign == "in" else 1 for _, sign, right in asked)
    solvers = (Solver(Scripted(one)) for one in product((True, False), repeat=most_choices))
    return {
        tuple(one.among(a, b) if sign == "in" else one.compare(a, sign, b) for a, sign, b in asked)
        for one in solvers
    }


def by_brute_force(asked, domain):
    def answer(world, left, sign, right):
        left, right = (world[one] if isinstance(one, Name) else one for one in (left, right))
        return left in right if sign == "in" else SIGNS[sign](left, right)

    worlds = ({X: x, Y: y} for x, y in product(domain, repeat=2))
    return {tuple(answer(world, *question) for question in asked) for world in worlds}


@settings(max_examples=200)
@given(questions(range(-1, 5)))
def test_whole_numbers_get_all_possible_answers_and_no_others(asked):
    assert by_solver(asked) == by_brute_force(asked, range(-3, 7))


@given(questions([0.5, 1.25, 1.5, 2.5]))
def test_fractions_get_all_possible_answers_and_no_others(asked):
    assert by_solver(asked) == by_brute_force(asked, [eighths / 8 for eighths in range(24)])


@given(questions(["", "a", "b", "c"]))
def test_strings_get_all_possible_answers_and_no_others(asked):
    # The solver's `True` and `False` sort as an empty string does, without being equal to it.
    asked = [one for one in asked if "" not in one or one[1] in ("==", "!=")]
    assert by_solver(asked) == by_brute_force(asked, ["", "A", "a", "aa", "b", "bb", "c", "cc"])


@given(st.lists(st.tuples(st.permutations([X, Y]), st.sampled_from(sorted(SIGNS))), max_size=4))
def test_two_unknowns_stand_in_one_order(pairs):
    asked = [(left, sign, right) for (left, right), sign in pairs]
    assert by_solver(asked) == by_brute_force(asked, range(2))


def test_a_pick_agrees_with_the_answers_before_and_after_it():
    def ask(choices):
        solver = Solver(choices)
        return solver.compare(X, "==", "a"), solver.pick(X, "abc"), solver.compare(X, "==", "c")

    assert set(explore(ask)) == {(True, "a", False), (False, "b", False), (False, "c", True)}


def test_answers_still_agree_after_a_great_many_questions():
    solver = Solver(Choices(usual=False))
    assert not solver.among(X, range(1000, 5000))
    assert solver.compare(X, ">", 9000) != solver.compare(X, "<=", 9000)
