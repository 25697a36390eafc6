import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("importlinter")

SETTINGS = """
[tool.importlinter]
root_packages = ["planted"]
contract_types = ["no_cycles: tools.import_cycles.NoCycles"]
contracts = [{ name = "cycles", type = "no_cycles" }]
"""
LINT = "import sys; sys.path += sys.argv[1:]; import importlinter.cli as c; exit(c.lint_imports())"


@pytest.mark.parametrize(
    ("files", "is_cycle"),
    [
        ({"a": "import planted.b", "b": "import planted.a"}, True),
        ({"a": "import planted.b", "b": "def f():\n import planted.a"}, True),
        ({"c/__init__": "import planted.c.d", "c/d": "from planted.c import NAME"}, True),
        ({"a": "import planted.c.d", "c/__init__": "import planted.a"}, True),
        ({"a": "import planted.b", "b": "if TYPE_CHECKING:\n import planted.a"}, False),
        ({"c/__init__": "import planted.c.d", "c/d": "import planted.c.e", "c/e": ""}, False),
    ],
)
def test_the_contract_breaks_on_a_cycle_at_run_time(tmp_path, files, is_cycle):
    (tmp_path / "planted/c").mkdir(parents=True)
    (tmp_path / "pyproject.toml").write_text(SETTINGS)
    for name, code in ({"__init__": "", "c/__init__": "", "c/d": ""} | files).items():
        (tmp_path / f"planted/{name}.py").write_text(code)
    command = [sys.executable, "-c", LINT, str(Path(__file__).parents[1])]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert ("cycles BROKEN" if is_cycle else "cycles KEPT") in result.stdout
    assert result.returncode == is_cycle
