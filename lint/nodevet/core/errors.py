"""What keeps nodevet from running at all."""

from collections.abc import Collection

from nodevet.core.wording import closest, listed, quoted

_MOST_CHOICES_LISTED = 12
_SHORTEST_HINT = 4


class RunError(Exception):
    """A wrong argument, setting or baseline. The message is one line, and the exit status 2."""


def nearest(name: str, known: Collection[str]) -> str | None:
    """Return the name that was misspelt, or else cut short."""
    if not name:
        return None
    longer = [one for one in known if name.lower() in one] if len(name) >= _SHORTEST_HINT else []
    return closest(name, known) or min(longer, key=len, default=None)


def suggestion(name: str, known: Collection[str]) -> str:
    """Return the end of a sentence that refuses `name`."""
    near = nearest(name, known)
    return f"; did you mean {quoted(near)}?" if near else ""


def unknown(what: str, name: str, known: Collection[str], otherwise: str = "") -> str:
    """Refuse a name, and point to the nearest valid one, to all of them, or to `otherwise`."""
    if len(known) <= _MOST_CHOICES_LISTED:
        otherwise = otherwise or f"use {listed(known, 'or')}"
    hint = suggestion(name, known) or (f"; {otherwise}" if otherwise else "")
    return f"unknown {what} {quoted(name)}{hint}"
