"""Runs a command and measures its CPU time and peak memory. It needs Linux or macOS."""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

RSS_UNITS_A_MIB = 1024 * 1024 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    status: int
    output: str
    errors: str
    seconds: float
    mebibytes: float


def measure(command: Sequence[str], folder: Path) -> Run:
    """The time includes the command's children, such as git."""
    # A process inherits its parent's peak memory, so a small one has to start it.
    with ProcessPoolExecutor(1, get_context("spawn")) as launcher:
        return launcher.submit(_launch, command, folder).result()


def _launch(command: Sequence[str], folder: Path) -> Run:
    # An installation has byte code, so a checkout must be allowed to write its own.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    with TemporaryFile() as output, TemporaryFile() as errors:
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=errors
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        errors.seek(0)
        return Run(
            os.waitstatus_to_exitcode(status),
            output.read().decode(errors="replace"),
            errors.read().decode(errors="replace"),
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / RSS_UNITS_A_MIB,
        )


def add_nodevet_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--nodevet",
        metavar="COMMAND",
        type=_command,
        default=[sys.executable, "-P", "-m", "nodevet"],
        help="the command to run (default: the nodevet of this Python)",
    )


def _command(text: str) -> list[str]:
    program, *arguments = shlex.split(text) or [""]
    if not (found := shutil.which(program)):
        raise argparse.ArgumentTypeError(f"`{program}` is not a program")
    return [os.path.abspath(found), *arguments]  # it runs in other folders


def checkouts(folder: str) -> list[Path]:
    """An argument type: the entries of a folder that holds one checkout in each."""
    if found := sorted(path for path in Path(folder).glob("[!.]*") if path.is_dir()):
        return found
    raise argparse.ArgumentTypeError(f"{folder} holds no repository")
