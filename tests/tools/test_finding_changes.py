import json
import shlex
import sys

import pytest

from tests.support.running import write_files
from tools.finding_changes import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="measuring needs wait4")

CLASS = """
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: web}
    spec:
      role: node
      amiSelectorTerms: [{alias: al2023@latest}]
      subnetSelectorTerms: [{id: subnet-0a}]
      securityGroupSelectorTerms: [{id: sg-0a}]
    """
REMOTE_BASE = "resources: [class.yaml, 'https://example.com/karpenter/nodepool.yaml']\n"


@pytest.fixture
def record(tmp_path):
    def record(name, text=CLASS, *options, more=None):
        write_files(tmp_path / f"{name}-repos/fleet", {"class.yaml": text, **(more or {})})
        status = main(["record", str(tmp_path / f"{name}-repos"), str(tmp_path / name), *options])
        return status, str(tmp_path / name)

    return record


def compared(capsys, before, after):
    capsys.readouterr()
    return main(["compare", before[1], after[1]]), capsys.readouterr().out


def test_a_record_holds_findings_and_costs_and_equals_itself(record, capsys, tmp_path):
    before = record("before")
    stored = json.loads((tmp_path / "before/fleet.json").read_text())
    assert "floating-ami" in [finding["rule"] for finding in stored["findings"]]
    assert stored["seconds"] > 0
    assert stored["mebibytes"] > 1
    status, text = compared(capsys, before, before)
    assert (status, text.splitlines()[-1]) == (0, "1 repositories: no difference")


def test_a_finding_is_gone_one_way_and_new_the_other(record, capsys):
    floating, pinned = record("a"), record("b", CLASS.replace("latest", "v20251103"))
    for before, after, sign in ((floating, pinned, "-"), (pinned, floating, "+")):
        status, text = compared(capsys, before, after)
        assert status == 1
        assert [line[:14] for line in text.splitlines() if "floating-ami" in line] == [
            f"{sign} class.yaml:6"
        ]


def test_a_finding_that_moved_is_changed_and_names_its_fields(record, capsys):
    status, text = compared(capsys, record("a"), record("b", f"\n    # moved{CLASS}"))
    assert status == 1
    assert "    line was: 6\n    line now: 7\n" in text
    assert "findings gone" not in text


def test_skips_are_compared(record, capsys):
    after = record("b", more={"kustomization.yaml": REMOTE_BASE})
    status, text = compared(capsys, record("a"), after)
    assert status == 1
    assert "+ skipped kustomization.yaml: " in text


def test_a_crash_is_no_clean_scan_even_on_both_sides(record, capsys):
    crashed = record("a", CLASS, "--nodevet", shlex.join([sys.executable, "-c", "1 / 0"]))
    status, text = compared(capsys, crashed, crashed)
    assert (crashed[0], status) == (1, 1)
    assert "ZeroDivisionError" in text


def test_a_folder_without_records_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["compare", str(tmp_path), str(tmp_path)])
    assert "holds no record" in capsys.readouterr().err
