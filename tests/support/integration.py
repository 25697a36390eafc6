"""What the tests of the action and the hooks share."""

import os
import re
import shutil

from nodevet.core.platforms import OS
from nodevet.resolve.inventory.pins import Pin
from tests.support.manifests import node_class
from tests.support.repositories import commit
from tests.support.shared import REPOSITORY

_AMI = f"alias: al2023@{Pin(OS.AL2023).newest_release()}"
UPGRADING_CLASS = node_class(ami=_AMI, user_data="#!/bin/bash\nyum update -y")
MENDED_CLASS = UPGRADING_CLASS.replace("yum update -y", "echo ready")


def outside_environment(**more):
    """An environment in which only an installed nodevet is found."""
    ours = ("PYTHON", "GIT_", "GITHUB_", "PRE_COMMIT", "FORCE_COLOR", "NODEVET_", "VIRTUAL_ENV")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull} | {name: str(one) for name, one in more.items()}


def committed_source(folder):
    """This tree as a repository, whether or not it is one, and whatever is staged in it."""
    caches = shutil.ignore_patterns("__pycache__")
    for name in ("lint", "rules", "schemas", "action", "tools", "examples"):
        shutil.copytree(REPOSITORY / name, folder / name, ignore=caches)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml", "action.yml"):
        shutil.copy(REPOSITORY / name, folder)
    commit(folder, {})
    return folder


def documented_files():
    """The examples of docs/ci.md, by the file name that opens each."""
    page = (REPOSITORY / "docs/ci.md").read_text()
    return dict(re.findall(r"^```yaml\n# (\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
