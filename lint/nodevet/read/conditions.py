"""Parses the conditions of Jinja, Terraform and Go templates that nothing renders."""

import math
from collections.abc import Hashable, Iterator
from itertools import pairwise

from nodevet.core.patterns import regex
from nodevet.core.solver import ORDERINGS, Name, Solver, as_number

_TOKEN = regex(r""""[^"]*"|'[^']*'|[=!<>]=|&&|\|\||[^\s"'()\[\],=!<>&|]+|\S""")
_STRING = regex(r"""(["'])(?:(?!\1|\$\{).)*\1""")
_VERSION_BOUND = regex(r'"([<>]=?|[=!]=) ?v?([0-9]{1,9}(?:\.[0-9]{1,9}){0,2})(?:-0)?"')
_WORDS = {"true": True, "false": False, "null": None, "nil": None, "none": None, "undefined": ()}
_SIGNS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_MOST_TOKENS = 100

_Group = list[str]  # a token, or all from a bracket to its partner


def holds(solver: Solver, condition: str) -> bool:
    tokens = _TOKEN.findall(condition)
    if len(tokens) > _MOST_TOKENS:
        return solver.decide(condition)
    return _holds(solver, list(_groups(tokens)))


def _holds(solver: Solver, groups: list[_Group]) -> bool:
    for words, combine in ((("or", "||"), any), (("and", "&&"), all)):
        if len(parts := _split(groups, *words)) > 1:
            # Go writes the operator first: `and a b`.
            operands = parts if parts[0] else [[group] for group in groups[1:]]
            return combine(_holds(solver, operand) for operand in operands)
    match groups:
        case [["(", *inner, ")"]]:
            return _holds(solver, list(_groups(inner)))
        case [["not" | "!" | "empty"], *rest]:
            return not _holds(solver, rest)
        case [*subject, ["is"], ["not"], test]:
            return not _holds(solver, [*subject, ["is"], test])
        case [*subject, ["is"], ["defined"]]:
            return not _holds(solver, [*subject, ["is"], ["undefined"]])
        case [*subject, ["is"], [word]] if word in _WORDS:
            return solver.compare(_operand(subject), "==", _WORDS[word])
    if ["in"] in groups and groups[(at := groups.index(["in"])) - 1 : at] == [["not"]]:
        return not _holds(solver, groups[: at - 1] + groups[at:])
    return _compared(solver, groups)


def _compared(solver: Solver, groups: list[_Group]) -> bool:
    match groups:
        case [*subject, ["in"], ["[" | "(", *listed, "]" | ")"]] if listed:
            options = _split(list(_groups(listed)), ",")
            if groups[-1][0] == "[" or len(options) > 1:  # `(xs)` is no tuple
                return solver.among(_operand(subject), map(_operand, filter(None, options)))
        case [["contains"], ["(", *arguments, ")"]]:
            collection, *wanted = _split(list(_groups(arguments)), ",")
            return _compared(solver, [*(wanted[0] if wanted else ()), ["in"], *collection])
        case [["has"], one, ["(", "list", *listed, ")"]]:
            return solver.among(_operand([one]), (_operand([item]) for item in _groups(listed)))
        case [[word], one, *others] if word in _SIGNS and others:
            left = _operand([one])
            return any(solver.compare(left, _SIGNS[word], _operand([each])) for each in others)
        case [["semverCompare"], [bound], *subject]:
            return _version_meets(solver, subject, _spelling([[bound]]))
        case [*subject, ["is"], ["version"], ["(", bound, ",", sign, ")"]]:
            sign = _SIGNS.get(sign[1:-1], sign[1:-1])
            return _version_meets(solver, subject, f'"{sign}{bound[1:-1]}"')
    if signs := [group[0] for group in groups if group[0] in _SIGNS.values()]:
        sides = pairwise(map(_operand, _split(groups, *signs)))  # Jinja chains them: `1 < n < 5`
        return all(solver.compare(a, sign, b) for sign, (a, b) in zip(signs, sides, strict=True))
    return solver.truth(_spelling(groups))


def _version_meets(solver: Solver, subject: list[_Group], constraint: str) -> bool:
    name = f"version {_spelling(subject)}"
    if (match := _VERSION_BOUND.fullmatch(constraint)) is None:
        return solver.decide(f"{name} {constraint}")
    # As one number, `1.30` runs from its first patch to just before `1.31`.
    parts = [int(part) * 10 ** (18 - 9 * at) for at, part in enumerate(match[2].split("."))]
    first, last = sum(parts), sum(parts) + 10 ** (27 - 9 * len(parts)) - 1
    if match[1] in ORDERINGS:
        return solver.compare(Name(name), match[1], first if match[1] in ("<", ">=") else last)
    is_within = solver.compare(Name(name), ">=", first) and solver.compare(Name(name), "<=", last)
    return is_within == (match[1] == "==")


def _operand(groups: list[_Group]) -> Hashable:
    written = _spelling(groups)
    if _STRING.fullmatch(written):
        return written[1:-1]
    number = as_number(written)
    return _WORDS.get(written.lower(), Name(written)) if number == -math.inf else number


def _groups(tokens: list[str]) -> Iterator[_Group]:
    depth = start = 0
    for end, token in enumerate(tokens, 1):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if depth <= 0 or end == len(tokens):
            yield tokens[start:end]
            depth, start = 0, end


def _split(groups: list[_Group], *separators: str) -> list[list[_Group]]:
    parts: list[list[_Group]] = [[]]
    for group in groups:
        if group[0] in separators:
            parts.append([])
        else:
            parts[-1].append(group)
    return parts


def _spelling(groups: list[_Group]) -> str:
    return " ".join(token for group in groups for token in group).replace("'", '"')
