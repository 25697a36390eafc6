"""What a run hands to the reporters."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from nodevet.check.results import Result
from nodevet.core.journal import Crash, Skipped
from nodevet.core.rules import Rule


class Outcome(NamedTuple):
    root: Path  # absolute; all paths count from it
    working_folder: Path
    rules: list[Rule]  # those that ran
    results: list[Result]
    skipped: list[Skipped]
    crashes: list[Crash]
    files: int
    objects: int
    suppressed: int = 0
