"""Checks the working folder, and prints as JSON the CPU seconds that each stage took."""

import json
import os
import signal
import sys
import time
from contextlib import redirect_stdout, suppress
from types import FrameType

import nodevet.cli

SECONDS_A_SAMPLE = 0.001
START = "Starting Python, importing"
REST = "The rest"
# A sample counts for the innermost frame whose file has one of these in its name.
STAGES = {
    START: ("importlib._bootstrap",),
    "Listing, reading and searching files": ("nodevet/discover/",),
    "Reading YAML": ("nodevet/read/yaml/",),
    "Parsing and following shell": ("nodevet/read/shell/", "nodevet/read/userdata/"),
    "Validating against schemas": ("nodevet/resolve/validation/",),
    "Packages and advisories": ("nodevet/resolve/inventory/",),
    "The rest of the node model": ("nodevet/resolve/",),
    "The rules' own code": ("nodevet_rules/", "nodevet/check/runner"),
    "Merging, masking and reporting": ("nodevet/check/", "nodevet/report/", "nodevet/fix/"),
}


def stage_of(frame: FrameType | None) -> str:
    files = []
    while frame:
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    if any(STAGES[START][0] in file for file in files):  # whatever a module does as it loads
        return START
    stages = (s for file in files for s, parts in STAGES.items() if any(p in file for p in parts))
    return next(stages, REST)


def main() -> None:
    seconds = dict.fromkeys([*STAGES, REST], 0.0)
    seconds[START] = last = time.process_time()

    def sample(_: int, frame: FrameType | None) -> None:
        nonlocal last
        spent = time.process_time() - last
        seconds[stage_of(frame)] += spent
        last = time.process_time()  # leaves out the time of sampling
        signal.setitimer(signal.ITIMER_REAL, SECONDS_A_SAMPLE)

    signal.signal(signal.SIGALRM, sample)
    signal.setitimer(signal.ITIMER_REAL, SECONDS_A_SAMPLE)
    sys.argv = ["nodevet", "check", "."]
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), suppress(SystemExit):
        nodevet.cli.main()
    signal.signal(signal.SIGALRM, signal.SIG_IGN)
    print(json.dumps(seconds))


main()
