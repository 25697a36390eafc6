"""A quick share of the generated projects. `python -m tools.oracles` runs thousands."""

import shutil
from collections import Counter

import pytest

from tools.oracles.comparison import compare


@pytest.mark.parametrize("tool", ["helm", "kustomize", "tofu"])
def test_generated_projects_build_as_the_tool_builds_them(tool):
    if not shutil.which(tool):
        pytest.skip(f"there is no {tool}")
    counts = Counter()
    for number in range(80):
        result = compare(tool, f"quick-{number}")
        assert result.disagreements == [], f"quick-{number}"
        counts.update(result.counts)
    assert counts["built"] > counts["refused"] > 0
    assert counts["unknown"] < counts["equal"] / 20
