import shlex
import sys

import pytest

from tests.support.running import check
from tools.benchmark.__main__ import main
from tools.benchmark.repository import Repository
from tools.benchmark.rows import SHAPES, UNRELATED, Row
from tools.benchmark.timing import Cost

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="measuring needs wait4")

SMALL = {"mixed": 600, "dense": 60}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_scan_reports_what_is_planted(shape, tmp_path, monkeypatch):
    repo = Repository(tmp_path, seed=1)
    SHAPES[shape].write(repo, SMALL.get(shape, 2))
    monkeypatch.chdir(tmp_path)
    found = {(finding["rule"], finding["path"]) for finding in check(tmp_path).findings}
    assert repo.planted
    assert repo.planted <= found


@pytest.mark.parametrize(("shape", "path"), UNRELATED.items())
def test_the_unrelated_file_exists(shape, path, tmp_path):
    SHAPES[shape].write(Repository(tmp_path, seed=7), 2)
    assert (tmp_path / path).is_file()


@pytest.mark.parametrize(
    ("program", "complaint"),
    [("""print('{"findings": []}')""", "not reported"), ("1 / 0", "ZeroDivisionError")],
)
def test_a_scan_that_misses_or_crashes_gets_no_row(program, complaint, capsys):
    assert main(["one", "--nodevet", shlex.join([sys.executable, "-c", program])]) == 2
    output, errors = capsys.readouterr()
    assert complaint in errors
    assert "class" not in output


@pytest.mark.parametrize(
    ("ours", "met"), [(Cost(2, 299), True), (Cost(2.1, 299), False), (Cost(2, 300), False)]
)
def test_a_target_bounds_time_and_memory(ours, met):
    assert Row("fleet", ours, "floor", Cost(0.1, 10), 20, 300).met is met
