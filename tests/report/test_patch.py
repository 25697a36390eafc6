"""`--diff` piped to `git apply` does what `--fix` does, byte for byte."""

import os
import subprocess
import sys

import pytest

from tests.support.canaries import CANARY
from tests.support.fixing import contents
from tests.support.manifests import node_pool
from tests.support.repositories import commit, git
from tests.support.running import run, write_files

POOL = node_pool(template="expireAfter: 720h", spec="limts:\n  cpu: 4")
DIFF = [sys.executable, "-m", "nodevet", "check", "--diff", "--unsafe-fixes"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, terminals or odd names")


def remarked(remark):
    """It stands on the line that changes, and on the next."""
    return POOL.replace("limts:", f"limts: # {remark}").replace("cpu: 4", f"cpu: 4 # {remark}")


def script(line):
    return f"#!/bin/bash\n{line}\nyum update -y\n".encode("utf-8", "surrogateescape")


def diff(*paths):
    return run("check", "--diff", "--unsafe-fixes", *paths)


def assert_applies(project, patch, folder=None):
    before = contents(project)
    subprocess.run(["git", "apply"], input=patch, cwd=folder, check=True)
    patched = contents(project)
    git(project, "checkout", "--", ".")
    run("check", "--fix", "--unsafe-fixes")
    assert contents(project) == patched != before


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + POOL.replace("metadata:", "metdata:"),
        "\ufeff" + POOL.replace("\n", "\r\n").rstrip(),
        POOL.replace("limts:\n", "limts:\r\n"),
        POOL.replace("\n", "\r"),
        POOL.replace("limts:\n", "limts:\r"),
        POOL.rstrip(),
        POOL.replace("limts:\n    cpu: 4\n", "limts: {cpu: 4}"),
        remarked("4\xa0vCPU\t节点 \u200b\U0001f600 \uf8f0  "),
        remarked("secretName: web-tls, ami-0123456789abcdef0, password: ${WORD}"),
        f"# password: {CANARY}\n{POOL}",  # far from the change
    ],
)
def test_a_manifest_is_patched(project, text):
    commit(project, {"pool.yaml": text.encode()})
    done = diff()
    assert "git apply" not in done.stderr
    assert_applies(project, done.stdout_bytes)


@pytest.mark.parametrize(
    "line", ["\f", "# \v\x1c\x1d\x1e\x85\u2028\u2029", "# caf\udce9", "cat <<E\n::1 localhost\nE"]
)
def test_a_script_is_patched(project, line):
    commit(project, {"userdata.sh": script(line)})
    assert_applies(project, diff().stdout_bytes)


@posix_only
@pytest.mark.parametrize("name", ["my pool", "a b/c d", "节点 é", 'a"b\\c', "a\tb\nc", "##[a]"])
def test_any_file_name_will_do(project, name):
    commit(project, {f"{name}.yaml": POOL})
    assert_applies(project, diff().stdout_bytes)


@posix_only
def test_a_linked_file_is_patched_where_it_lies(project):
    (project / "pool.yaml").symlink_to("pool.txt")
    commit(project, {"pool.txt": POOL})
    assert_applies(project, diff().stdout_bytes)


@pytest.mark.parametrize("applied_in", [".", "prod"])
def test_a_diff_from_a_subfolder_applies_there_and_at_the_top(project, monkeypatch, applied_in):
    commit(project, {"prod/pool.yaml": POOL})
    monkeypatch.chdir("prod")
    assert_applies(project, diff().stdout_bytes, project / applied_in)


def test_it_says_where_to_apply_a_diff_of_files_further_up(project, monkeypatch):
    commit(project, {"prod/pool.yaml": POOL, "docs/a.md": ""})
    monkeypatch.chdir("docs")
    assert "Run `git apply` in ..:" in diff("../prod").stderr


@pytest.mark.parametrize("encoding", ["ascii", "latin-1", "utf-16"])
def test_the_locale_does_not_matter(project, encoding):
    commit(project, {"é.yaml": remarked("é 节点")})
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": encoding}
    assert_applies(project, subprocess.run(DIFF, env=environment, capture_output=True).stdout)


def test_what_a_log_would_obey_is_exact_only_in_a_file(project, tmp_path_factory):
    commit(project, {"userdata.sh": script("echo '\x1b[1m ##[error]\n::error::a'")})
    piped = diff()
    assert "\\x1b[1m ##\\[error]\n :\\:error::a" in piped.stdout
    assert "userdata.sh is not for `git apply`: what a log would obey" in piped.stderr
    saved = tmp_path_factory.mktemp("out") / "fixes.diff"
    with saved.open("wb") as file:
        subprocess.run(DIFF, stdout=file)
    assert_applies(project, saved.read_bytes())


@posix_only
def test_a_terminal_is_shown_what_is_invisible(project):
    write_files(project, {"userdata.sh": script("# \x1b[2J\u202e\r# a")})
    screen, terminal = os.openpty()
    subprocess.run(DIFF, stdout=terminal)
    shown = os.read(screen, 10_000)
    os.close(screen)
    os.close(terminal)
    assert rb"# \x1b[2J\u202e\r# a" in shown


def test_utf_16_is_shown_readably_and_said_not_to_apply(project):
    write_files(project, {"pool.yaml": POOL.encode("utf-16")})
    done = diff()
    assert "-  limts:\n+  limits:\n" in done.stdout
    assert "pool.yaml is not for `git apply`: it is saved as UTF-16" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_the_file_with_a_hidden_secret_is_named(project, encoding):
    secret = remarked(f"é token={CANARY}").replace("\n", "\r\n").encode(encoding)
    write_files(project, {"a/pool.yaml": secret, "b/pool.yaml": POOL})
    done = diff()
    assert f"+  limits: # é token={'*' * len(CANARY)}\r\n".encode() in done.stdout_bytes
    assert "a/pool.yaml is not for `git apply`: what may be a secret is hidden" in done.stderr
    assert "b/pool.yaml is not" not in done.stderr


def test_colour_that_a_pipeline_forces_stays_out_of_it(project, monkeypatch):
    commit(project, {"p.yaml": POOL})
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in diff("--color", "always").stdout
    assert_applies(project, diff().stdout_bytes)
