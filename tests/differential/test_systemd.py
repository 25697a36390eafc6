"""The unit reader against `systemd-analyze verify`, on generated units and drop-ins."""

import random
import re
import shutil
import subprocess

import pytest

from tests.support.running import check, write_files

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd")

LIMITS = ["1024", "infinity", "Infinity", "unlimited", "-1", "64K", '"5"', "5 # more", "", "+7"]
LIMITS += ["5:9", "9:5", "5:infinity", "infinity:5", "1:2:3", "0x10", "010", "09", "1.5M", "1G:2G"]
VALUES = {
    **dict.fromkeys(("LimitNOFILE", "LimitNPROC", "LimitMEMLOCK", "LimitCORE"), LIMITS),
    "TasksMax": ["512", "0", "15%", "101%", "infinity", "", "many", "1.5%", "4K"],
    "OOMScoreAdjust": ["-999", "1000", "1001", "-1001", "low", "", "+5"],
    "KillMode": ["process", "Process", "mixed", "control-group", "", "all"],
    "Delegate": ["yes", "No", "on", "0", "", "cpu memory", "cpu"],
    "Restart": ["always"],
    "After": ["a.target"],
    "WantedBy": ["a.target"],
}
MISSPELT = ["LimitNoFile", "LimitNOFLIE", "TaskMax", "killmode"]
UNITS = 400


def generated_line(rng):
    key = rng.choice(list(VALUES))
    value = rng.choice(VALUES[key])
    forms = [f"{key}={value}"] * 8 + [f"  {key} = {value}", f"#{key}={value}", f";{key}={value}"]
    forms += [f"{rng.choice(MISSPELT)}=1", f"X-{key}={value}", f"{key}=\\\n  {value or 1}"]
    forms += ["[Service]", "[Service]", "[Unit]", "[Install]", "[service]"]
    return rng.choice(forms)


def generated_files(rng):
    starts = ["ExecStart=", "ExecStart=/bin/true"]
    files = {"containerd.service": ["[Service]", "ExecStart=/bin/true"]}
    for name in rng.sample(["10-a", "20-b"], rng.randint(0, 2)):
        header = ["[Service]", *rng.choices(starts, k=rng.randint(0, 2))]
        files[f"containerd.service.d/{name}.conf"] = header if rng.random() < 0.8 else []
    return {
        name: "\n".join([*lines, *(generated_line(rng) for _ in range(rng.randint(1, 8)))]) + "\n"
        for name, lines in files.items()
    }


def systemd_verdict(folder, files):
    """Return the lines that systemd skips, each by its first line, and whether it refuses."""
    command = ["systemd-analyze", "verify", "--man=no", str(folder / "containerd.service")]
    output = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    skipped = set()
    for name, number in re.findall(rf"{re.escape(str(folder))}/(\S+):(\d+): ", output):
        is_continued = files[name].split("\n")[int(number) - 2].endswith("\\")
        skipped.add((name, int(number) - is_continued))
    return skipped, "Refusing" in output


def test_the_same_lines_are_skipped_and_the_same_units_refused(project):
    rng = random.Random(1)
    projects = {f"unit{number}": generated_files(rng) for number in range(UNITS)}
    for name, files in projects.items():
        write_files(project / name, {path: text.encode() for path, text in files.items()})
    report = check(project)
    disagreements = []
    for name, files in projects.items():
        ours = [one for one in report.findings if one["path"].startswith(f"{name}/")]
        skips = [one for one in ours if one["rule"] == "ignored-unit-setting"]
        lines = {(one["path"].partition("/")[2], one["line"]) for one in skips}
        is_refused = any(one["rule"] == "execstart-not-reset" for one in ours)
        their_lines, they_refuse = systemd_verdict(project / name, files)
        disagreements += [files[path].split("\n")[line - 1] for path, line in lines ^ their_lines]
        disagreements += [files] if is_refused != they_refuse else []
    assert disagreements == []
