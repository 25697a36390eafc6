"""Each way to install nodevet gives a command that works outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

from tests.support.integration import committed_source
from tests.support.shared import REPOSITORY

pytestmark = pytest.mark.slow

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    return done.stdout


def built(kind, folder):
    run(sys.executable, "-m", "build", f"--{kind}", "--outdir", folder, cwd=REPOSITORY)
    return str(next(folder.iterdir()))


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_the_installed_command_checks_the_example(kind, tmp_path):
    source = tmp_path / "source"
    requirement = (
        f"git+{committed_source(source).as_uri()}" if kind == "git" else built(kind, source)
    )
    venv.create(tmp_path / "python", with_pip=True)
    programs = tmp_path / "python" / ("Scripts" if os.name == "nt" else "bin")
    run(programs / "python", "-m", "pip", "install", requirement, cwd=tmp_path)
    project = shutil.copytree(REPOSITORY / "examples/gitops", tmp_path / "project")

    report = run(programs / "nodevet", "check", "--format", "json", cwd=project, status=1)

    rules = {finding["rule"] for finding in json.loads(report)["findings"]}
    assert {"known-bad-ami", "unpinned-package-upgrade", "missing-limit-nproc"} <= rules
    assert "@latest" in run(programs / "nodevet", "explain", "floating-ami", cwd=project)
