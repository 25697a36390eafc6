"""The locale changes no answer."""

import json
import os
import subprocess
import sys

from tests.support.repositories import commit
from tests.support.samples import immortal_pool

FILES = {
    "größe/İ.yaml": immortal_pool(comment="  # für immer"),
    "größe/kustomization.yaml": "resources: [İ.yaml]",
    "entwürfe/a.yaml": immortal_pool("a"),
    ".nodevet.yaml": "exclude: [entwürfe/]",
}


def answer(locale, *arguments):
    plain = {"LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "nodevet", *arguments]
    done = subprocess.run(command, env=os.environ | plain, capture_output=True, check=False)
    assert done.stderr == b""
    return done.stdout


def test_names_and_fingerprints_do_not_depend_on_the_locale(project):
    commit(project, FILES)
    report = answer("C", "check", "--format=json", "größe")
    assert report == answer("C.UTF-8", "check", "--format=json")
    assert {one["path"] for one in json.loads(report)["findings"]} == {"größe/İ.yaml"}
    assert rb"gr\xf6\xdfe" in answer("C", "check")  # the terminal is still taken for ASCII
