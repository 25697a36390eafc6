"""Decides the conditions of Jinja, Terraform and Go templates without contradicting itself."""

from __future__ import annotations

from collections.abc import Iterator

from nodevet.core.choices import Choices
from nodevet.core.patterns import regex

_TOKEN = regex(r""""[^"]*"|'[^']*'|[=!<>]=|&&|\|\||[^\s"'()\[\],=!<>&|]+|\S""")
_CONSTANT = regex(r"""["'].*|-?[0-9.]+|null|[nN]one""")
_OPPOSITES = {"<=": ">", ">=": "<"}
_GO_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_MOST_TOKENS = 100

_Group = list[str]  # a token, or all from a bracket to its partner


class Conditions:
    """One way to decide them. What is taken to equal one constant equals no other."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._equal_to: dict[str, str] = {}

    def holds(self, condition: str) -> bool:
        tokens = _TOKEN.findall(condition)
        if len(tokens) > _MOST_TOKENS:
            return self._choices.decide(condition)
        return self._holds(list(_groups(tokens)))

    def _holds(self, groups: list[_Group]) -> bool:
        for words, combine in ((("or", "||"), any), (("and", "&&"), all)):
            if len(parts := _split(groups, words)) > 1:
                # Go writes the operator first: `and a b`.
                operands = parts if parts[0] else [[group] for group in groups[1:]]
                return combine(map(self._holds, operands))
        match groups:
            case [["(", *inner, ")"]]:
                return self._holds(list(_groups(inner)))
            case [["not" | "!"], *rest]:
                return not self._holds(rest)
            case [*subject, ["is"], ["not"], test]:
                return not self._holds([*subject, ["is"], test])
            case [*subject, ["is"], ["undefined"]]:
                return not self._holds([*subject, ["is"], ["defined"]])
            case [*subject, ["not"], ["in"], options]:
                return not self._holds([*subject, ["in"], options])
        return self._compared(groups)

    def _compared(self, groups: list[_Group]) -> bool:
        match groups:
            case [*subject, ["in"], ["[" | "(", *options, _]]:
                return self._is_among(subject, options)
            case [["contains"], ["(", "[", *options, "]", ",", name, ")"]]:
                return self._is_among([[name]], options)
            case [[word], left, *others] if word in _GO_COMPARISONS and others:
                return any(self._compares([left], _GO_COMPARISONS[word], [one]) for one in others)
        for operator in _GO_COMPARISONS.values():
            if len(parts := _split(groups, (operator,))) == 2:
                return self._compares(parts[0], operator, parts[1])
        return self._choices.decide(_spelling(groups))

    def _is_among(self, subject: list[_Group], options: list[str]) -> bool:
        listed = _split(list(_groups(options)), (",",))
        return any(self._compares(subject, "==", option) for option in listed if option)

    def _compares(self, left: list[_Group], operator: str, right: list[_Group]) -> bool:
        if operator == "!=" or operator in _OPPOSITES:
            return not self._compares(left, _OPPOSITES.get(operator, "=="), right)
        subject, other = _spelling(left), _spelling(right)
        if operator != "==":
            return self._choices.decide(f"{subject} {operator} {other}")
        if other.lower() in ("true", "false"):
            return self._holds(left) == (other.lower() == "true")
        if _CONSTANT.fullmatch(subject):
            subject, other = other, subject
        if not _CONSTANT.fullmatch(other):
            return self._choices.decide(" == ".join(sorted((subject, other))))
        if subject not in self._equal_to and self._choices.decide(f"{subject} == {other}"):
            self._equal_to[subject] = other
        return self._equal_to.get(subject) == other


def _groups(tokens: list[str]) -> Iterator[_Group]:
    depth = start = 0
    for end, token in enumerate(tokens, 1):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if depth <= 0 or end == len(tokens):
            yield tokens[start:end]
            depth, start = 0, end


def _split(groups: list[_Group], separators: tuple[str, ...]) -> list[list[_Group]]:
    parts: list[list[_Group]] = [[]]
    for group in groups:
        if group[0] in separators:
            parts.append([])
        else:
            parts[-1].append(group)
    return parts


def _spelling(groups: list[_Group]) -> str:
    return " ".join(token for group in groups for token in group).replace("'", '"')
