"""What the tests of the action and the hooks share."""

import os
import re
from pathlib import Path

from nodevet.core.platforms import OS
from nodevet.resolve.inventory.pins import Pin
from tests.support.manifests import node_class

ROOT = Path(__file__).parents[2]
_AMI = f"alias: al2023@{Pin(OS.AL2023).newest_release()}"
UPGRADING_CLASS = node_class(ami=_AMI, user_data="#!/bin/bash\nyum update -y")
MENDED_CLASS = UPGRADING_CLASS.replace("yum update -y", "echo ready")


def outside_environment(**more):
    """An environment in which only an installed nodevet is found."""
    ours = ("PYTHON", "GIT_", "GITHUB_", "PRE_COMMIT", "FORCE_COLOR")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull} | {name: str(one) for name, one in more.items()}


def documented_files():
    """The examples of docs/ci.md, by the file name that opens each."""
    page = (ROOT / "docs/ci.md").read_text()
    return dict(re.findall(r"^```yaml\n# (\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
