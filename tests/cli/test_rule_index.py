import subprocess
import sys

from nodevet.check.registry import built_in_rules
from tests.support.shared import REPOSITORY


def test_the_index_links_every_page_and_check_notices_a_stale_one(tmp_path):
    index = tmp_path / "rules.md"

    def status(*flags):
        command = [sys.executable, REPOSITORY / "tools/rule_index.py", index, *flags]
        return subprocess.run(command, capture_output=True).returncode

    index.write_text("# Rules\n")
    assert [status("--check"), status(), status("--check")] == [1, 0, 0]
    for rule in built_in_rules().values():
        page = f"rules/nodevet_rules/{rule.package}/{rule.id.replace('-', '_')}.md"
        assert f"(../{page})" in index.read_text(encoding="utf-8")
        assert (REPOSITORY / page).is_file()
