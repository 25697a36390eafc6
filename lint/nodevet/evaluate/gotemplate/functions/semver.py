"""Semantic versions and the constraints that Helm accepts, which are not those of PEP 440."""

from __future__ import annotations

import re
from functools import partial

from nodevet.core.records import NamedTuple
from nodevet.core.values import Scalar, Value
from nodevet.evaluate.gotemplate.calls import CallContext, UnknowableError, function
from nodevet.evaluate.gotemplate.marks import unmarked
from nodevet.evaluate.gotemplate.operands import Builtin, identity_of, is_blank
from nodevet.evaluate.gotemplate.printing import printed

_PART = r"([0-9]{1,18}|[xX*])"
_VERSION = rf"v?{_PART}(?:\.{_PART})?(?:\.{_PART})?(?:-([0-9A-Za-z.-]+))?(?:\+([0-9A-Za-z.-]+))?"
_WHOLE_VERSION = re.compile(_VERSION)
_CONSTRAINT = re.compile(rf"[\s,]*(!=|[<>]=?|=[<>]?|~>?|\^|)\s*({_VERSION})[\s,]*")
_HYPHEN_RANGE = re.compile(r"([^\s,|]+) +- +([^\s,|]+)")


class _Version(NamedTuple):
    given: tuple[int, ...]  # the numbers before the first wildcard
    prerelease: str = ""
    metadata: str = ""

    @property
    def numbers(self) -> tuple[int, ...]:
        return (*self.given, 0, 0, 0)[:3]

    @property
    def order(self) -> tuple[object, ...]:
        parts = self.prerelease.split(".")
        ranks = [(0, int(part), "") if part.isdecimal() else (1, 0, part) for part in parts]
        return self.numbers, not self.prerelease, ranks


def _parse(written: str) -> _Version:
    match = _WHOLE_VERSION.fullmatch(written)
    if match is None:
        raise UnknowableError
    parts = [*match.groups("x")[:3], "x"]
    known = next(index for index, part in enumerate(parts) if not part.isdecimal())
    return _Version(tuple(map(int, parts[:known])), match[4] or "", match[5] or "")


def _constraints(written: str) -> list[list[tuple[str, _Version]]]:
    """Return alternatives, each a list of signs and bounds that must all hold."""
    alternatives = []
    for alternative in _HYPHEN_RANGE.sub(r">=\1 <=\2", written[:512]).split("||"):
        if not alternative.strip() or _CONSTRAINT.sub("", alternative):
            raise UnknowableError
        alternatives.append([(m[1], _parse(m[2])) for m in _CONSTRAINT.finditer(alternative)])
    return alternatives


def _meets(version: _Version, sign: str, bound: _Version) -> bool:
    size = len(bound.given)
    is_within = version.order == bound.order if size == 3 else version.numbers[:size] == bound.given
    is_below = version.order < bound.order
    if sign[:1] in ("~", "^"):
        leading = next((i + 1 for i, number in enumerate(bound.given) if number), size)
        fixed = leading if sign == "^" else min(size, 2)
        return not is_below and version.numbers[:fixed] == bound.given[:fixed]
    return {
        "!=": not is_within,
        "<": is_below,
        "<=": is_below or is_within,
        "=<": is_below or is_within,
        ">": not (is_below or is_within),
        ">=": not is_below,
        "=>": not is_below,
    }.get(sign, is_within and not is_below)


def _satisfies(alternatives: list[list[tuple[str, _Version]]], version: _Version) -> bool:
    return any(
        all(_meets(version, sign, bound) for sign, bound in terms)
        for terms in alternatives
        if not version.prerelease or any(bound.prerelease for _, bound in terms)
    )


def is_version(written: str) -> bool:
    match = _WHOLE_VERSION.fullmatch(written)
    return match is not None and all(part.isdecimal() for part in match.groups("0")[:3])


def is_in_range(constraint: str, version: str) -> bool:
    """False too if either is malformed."""
    try:
        return _satisfies(_constraints(constraint), _parse(version))
    except UnknowableError:
        return False


def _around(bound: _Version) -> list[_Version]:
    major, minor, patch = bound.numbers
    later = [(major, minor, patch + 1), (major, minor + 1, 0), (major + 1, 0, 0)]
    return [_Version(numbers) for numbers in ((0, 0, 0), bound.numbers, *later)]


@function("semverCompare")
def compare(site: CallContext, constraint: str, version: Value) -> bool:
    alternatives = _constraints(constraint)
    if not is_version(unmarked(printed(version).value)):
        site.stop("`semverCompare` is given what is no version", version)
    if isinstance(version, Scalar) and not is_blank(version):
        return _satisfies(alternatives, _parse(unmarked(printed(version).value)))
    samples = [near for terms in alternatives for _, bound in terms for near in _around(bound)]
    subject, test = f"version {identity_of(version)}", partial(_satisfies, alternatives)
    return site.evaluator.solver.holds(subject, constraint, test, samples)


@function("semver")
def semver(site: CallContext, given: Value) -> Value:
    written = unmarked(printed(given).value)
    if not is_version(written):
        site.stop("`semver` is given what is no version", given)
    version = _parse(written)

    def compare_with(other: Value) -> int:
        order = _parse(other.get("Original").string or "").order
        return (version.order > order) - (version.order < order)

    major, minor, patch = version.numbers
    fields: dict[str, str | int] = {"Major": major, "Minor": minor, "Patch": patch}
    fields |= {"Prerelease": version.prerelease, "Metadata": version.metadata, "Original": written}
    entries: dict[str, Value] = {name: Scalar(value, site.where) for name, value in fields.items()}
    return Builtin(entries, site.where, {"Compare": compare_with})
