"""Karpenter's releases, and ranges of them such as `>=0.34 <0.34.5 || >=0.35`."""

from functools import cache
from typing import Any, TypeAlias

from nodevet.core.facts import bundled_json

Release: TypeAlias = tuple[int, ...]  # always three numbers


def _index() -> Any:
    return bundled_json("karpenter/releases.json")


def release_of(written: str) -> Release:
    return (*map(int, written.split(".")), 0)[:3]


def release_name(release: Release) -> str:
    return ".".join(map(str, release if any(release[2:]) else release[:2]))


@cache
def within(release: Release, releases: str | None) -> bool:
    """Whether a range holds a release. No range holds all."""
    if releases is None:
        return True
    return any(
        all(_meets(release, bound) for bound in stretch.split()) for stretch in releases.split("||")
    )


def _meets(release: Release, bound: str) -> bool:
    return (release < release_of(bound.lstrip("<>="))) == bound.startswith("<")


def newest_minor() -> tuple[int, ...]:
    return release_of(_index()["newest"])[:2]


def served_apis() -> dict[str, dict[str, str]]:
    """The range of releases that serve each kind of each `apiVersion`."""
    served: dict[str, dict[str, str]] = _index()["served"]
    return served


@cache
def releases_serving(api_version: str, kind: str, numbers: tuple[int, ...] = ()) -> list[Release]:
    """List, newest first, one release for each state that the schemas have had.

    `numbers` narrows them to one release, or to the patches of one minor.
    """
    served = served_apis().get(api_version, {}).get(kind)
    changes = {release_of(change) for change in _index()["changes"]}
    if numbers:
        asked = {(*numbers, 0)[:3], *(one for one in changes if one[: len(numbers)] == numbers)}
        changes = {max((c for c in changes if c <= one), default=min(changes)) for one in asked}
    return sorted((one for one in changes if served and within(one, served)), reverse=True)
