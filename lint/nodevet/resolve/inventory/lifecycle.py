"""When support ends. Every date is the last day of support."""

from __future__ import annotations

from datetime import date
from typing import Any

from nodevet.core.facts import bundled_json


def _facts(name: str) -> Any:
    return bundled_json("facts/lifecycle.json")[name]


def data_date() -> date:
    """The day on which the bundled facts were gathered, and the default of `--today`."""
    return date.fromisoformat(_facts("as_of"))
