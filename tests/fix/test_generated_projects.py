"""A plain `--fix` mends what is harmless, replaces no node, and leaves every target building.

`python -m tools.oracles fixes` runs thousands of such projects.
"""

import shutil

import pytest

from tools.oracles.fixes.judging import USES, compare_fixes, plain_fix


@pytest.mark.parametrize("use", USES)
def test_a_plain_fix_mends_just_the_harmless_faults(project, use):
    assert compare_fixes(use, [use]).disagreements == []


@pytest.mark.parametrize("seed", "ab")
def test_so_it_does_in_a_project_of_several_parts(project, seed):
    assert compare_fixes(seed).disagreements == []


def wrongs(use, fix):
    return "\n".join(compare_fixes(use, [use], fix).disagreements)


def test_to_do_nothing_would_be_noticed(project):
    assert "harmless, but left" in wrongs("plain: alone", lambda _: None)


def test_unsafe_fixes_would_be_noticed(project):
    found = wrongs("plain: frozen all day", lambda folder: plain_fix(folder, "--unsafe-fixes"))
    assert "nodes are replaced, as amiSelectorTerms.0.alias changes" in found


@pytest.mark.parametrize(
    ("use", "path", "old", "new", "wrong"),
    [
        ("plain: frozen for every reason", "pool.yaml", "reason:", "reasons:", "is released"),
        ("plain: alone", "pool.yaml", "cpu: 400", "cpu: 40", "limits.cpu changes too"),
        ("plain: encrypted", "pool.yaml", "spec:\n", "spec: \n", "must not be edited"),
        ("kustomize: key patched", "base/pool.yaml", "limts", "limits", "no longer builds"),
        ("helm: value in user data", "values.yaml", "1d", "24h", "replaced, as userData"),
        ("tofu: variable in a server", "variables.tf", "1d", "24h", "db: user_data changes"),
    ],
)
def test_a_reckless_edit_would_be_noticed(project, use, path, old, new, wrong):
    tool = USES[use][0].tool
    if tool and not shutil.which(tool):
        pytest.skip(f"there is no {tool}")

    def edit(folder):
        (file,) = folder.glob(f"*/{path}")
        file.write_text(file.read_text().replace(old, new))

    assert wrong in wrongs(use, edit)
