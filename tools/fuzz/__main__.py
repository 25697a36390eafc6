"""Fuzz one target with atheris, going on after a failure and keeping its input.

python -m tools.fuzz TARGET FOLDER [--cpu-seconds N] [--seeds FOLDER]...
"""

from __future__ import annotations

import argparse
import os
import resource
import signal
import sys
import time
import traceback
from pathlib import Path
from random import Random
from typing import NoReturn

import atheris

_SLOW_SECONDS = 4  # of CPU time, for one input
_MOST_MEMORY = 2 * 1024**3
_LONGEST_INPUT = 40_000


class TooSlow(BaseException):
    """No `Exception`, so that the linter's own guards let it through."""


def _interrupt(*_: object) -> NoReturn:
    raise TooSlow


class Campaign:
    def __init__(self, folder: Path, cpu_seconds: int) -> None:
        self._folder = folder
        self._cpu_seconds = cpu_seconds
        self._inputs = 0
        self._failures: set[str] = set()

    def try_input(self, data: bytes) -> None:
        from tools.fuzz.projects import unpacked
        from tools.fuzz.trial import try_project

        self._inputs += 1
        try:
            signal.setitimer(signal.ITIMER_PROF, _SLOW_SECONDS)
            try_project(unpacked(data.decode(errors="replace")))
            signal.setitimer(signal.ITIMER_PROF, 0)
        except (Exception, TooSlow) as error:
            signal.setitimer(signal.ITIMER_PROF, 0)
            self._keep(data, error)
        if (spent := time.process_time()) > self._cpu_seconds:
            print(f"{self._inputs} inputs, {spent:.0f} s of CPU, {len(self._failures)} failures")
            sys.stdout.flush()
            os._exit(bool(self._failures))  # libFuzzer takes any other exit for a crash

    def _keep(self, data: bytes, error: BaseException) -> None:
        """Keep the first input for each place of failure."""
        frames = traceback.extract_tb(error.__traceback__)
        last = [frame for frame in frames if "nodevet" in frame.filename][-1:] or frames[-1:]
        name = f"{type(error).__name__}-{Path(last[0].filename).stem}-{last[0].lineno}"
        if name not in self._failures:
            self._failures.add(name)
            (self._folder / f"{name}.txt").write_bytes(data)
            trace = "".join(traceback.format_exception(error, limit=-30))
            (self._folder / f"{name}.log").write_text(trace, "utf-8", "backslashreplace")


def main() -> None:
    from tools.fuzz.targets import TARGETS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("folder", type=Path, help="for the corpus and the failures")
    parser.add_argument("--cpu-seconds", type=int, default=600)
    parser.add_argument("--seeds", type=Path, action="append", default=[])
    arguments = parser.parse_args()
    target, folder = TARGETS[arguments.target], arguments.folder.resolve()

    with atheris.instrument_imports(include=list(target.modules())):
        for module in target.modules():
            __import__(module.removesuffix(".__init__"))
    from tools.fuzz.mutation import Mutator
    from tools.fuzz.projects import packed, seed_projects, unpacked

    seeds = target.seeds_among(seed_projects(arguments.seeds))
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, files in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(packed(files).encode())
    mutator = Mutator(target, seeds)

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        files = mutator.mutated(unpacked(data.decode(errors="replace")), Random(seed))
        return packed(files).encode(errors="replace")[:longest]

    signal.signal(signal.SIGPROF, _interrupt)
    resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    options = [f"-max_len={_LONGEST_INPUT}", "-mutate_depth=2", f"-artifact_prefix={folder}/"]
    campaign = Campaign(folder, arguments.cpu_seconds)
    atheris.Setup(
        [sys.argv[0], *options, str(folder / "corpus")], campaign.try_input, custom_mutator=mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
