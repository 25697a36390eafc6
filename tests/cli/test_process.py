"""nodevet as a real process: pipes, signals, terminals and encodings."""

import os
import signal
import subprocess
import sys
from itertools import pairwise

import pytest

from nodevet.cli import progress
from tests.support.manifests import node_pool
from tests.support.repositories import commit
from tests.support.running import run, write_files
from tests.support.samples import immortal_pool, repeated_key

COMMAND = [sys.executable, "-m", "nodevet", "check"]

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX pipes and signals")


@pytest.mark.parametrize("flag", ["--fail-on=never", "--help"])
def test_a_closed_pipe_ends_quietly_with_the_status_of_the_findings(project, flag):
    write_files(project, {"pool.yaml": immortal_pool()})
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, flag], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_ctrl_c_ends_quietly(project):
    with subprocess.Popen(
        [*COMMAND, "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"#" * 1_000_000)  # more than a pipe holds: it has begun to read
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b""
    assert process.returncode == 130


def test_an_ascii_terminal_gets_an_underline_that_still_fits(project):
    write_files(project, {"é.yaml": repeated_key("limits: {é: 1, x: 1, x: 2}")})
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    done = subprocess.run(COMMAND, capture_output=True, env=environment)
    lines = done.stdout.decode("ascii").split("\n")
    assert lines[0].startswith("\\xe9.yaml:")
    assert any(a[b.index("^") :] == "x: 2}" for a, b in pairwise(lines) if "^" in b)


def test_a_slow_scan_draws_a_bar_on_a_terminal_and_wipes_it(project, monkeypatch):
    write_files(project, {"pool.yaml": immortal_pool()})
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    assert run("check").stderr == ""
    monkeypatch.setattr(progress, "is_terminal", lambda stream: True)
    *_, bar, blank, end = run("check").stderr.split("\r")
    assert "[" in bar
    assert (blank, end) == (" " * len(bar), "")


def test_a_missing_library_is_not_taken_for_findings(project):
    program = "import sys; sys.modules['typer'] = None; from nodevet.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "typer" in done.stderr) == (2, 1, True)


def test_jsonschema_is_not_imported_without_settings(project):
    command = [sys.executable, "-X", "importtime", "-m", "nodevet", "check"]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "nodevet.settings" in imported
    assert "jsonschema" not in imported


EVERY_COMMAND = ["--help", "--version", "check -h", "check", "check --diff", "nodes", "diff HEAD"]
EVERY_COMMAND += ["baseline", "rules", "explain missing-node-ttl", "init"]
with_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@with_full_device
@pytest.mark.parametrize("arguments", EVERY_COMMAND)
def test_output_to_a_full_disk_is_a_plain_failure(project, arguments):
    commit(project, {"pool.yaml": node_pool()})
    with open("/dev/full", "w") as full:
        command = [*COMMAND[:-1], *arguments.split()]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr == "nodevet: the output cannot be written: No space left on device\n"
    assert done.returncode == 2


@with_full_device
@pytest.mark.parametrize(("arguments", "status"), [("", 2), ("nope", 2), ("check --verbose", 0)])
def test_messages_to_a_full_disk_leave_the_status_alone(project, arguments, status):
    with open("/dev/full", "w") as full:
        command = [*COMMAND[:-1], *arguments.split()]
        assert subprocess.run(command, stdout=subprocess.PIPE, stderr=full).returncode == status


def test_unbuffered_output_that_is_cut_short_is_a_failure(project):
    import resource

    with open("out", "w") as out:
        done = subprocess.run(
            [sys.executable, "-uB", "-m", "nodevet", "rules"],
            stdout=out,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert (done.returncode, done.stderr.endswith(b"File too large\n")) == (2, True)
