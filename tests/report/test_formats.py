"""The formats for other tools."""

import json
from xml.etree import ElementTree

import pytest

from nodevet.core.source import SourceFile
from nodevet.report.line_hashes import LineHashes
from tests.support.manifests import node_class, node_pool
from tests.support.running import run, write_files
from tests.support.samples import TTL, immortal_pool, repeated_key


@pytest.fixture
def report(project):
    def render(format, files, *arguments):
        write_files(project, files)
        return run("check", "--format", format, *arguments).stdout

    return render


def test_sarif_has_what_github_needs(report):
    files = {"my pools/a.yaml": repeated_key("'{x}](y': 1")}
    (scan,) = json.loads(report("sarif", files, "--select", "duplicate-key"))["runs"]
    (result,) = scan["results"]
    rule = scan["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert rule["id"] == result["ruleId"]
    assert "## Sources" in rule["help"]["markdown"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20pools/a.yaml", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 15, "startColumn": 3, "endLine": 15, "endColumn": 11},
    }
    assert "`{{x}}] (y`" in result["message"]["text"]
    assert result["message"]["text"].endswith("[first set here](1).")
    assert result["relatedLocations"][0]["id"] == 1


def test_a_clean_sarif_run_has_an_empty_list_and_tells_what_was_skipped(report):
    (scan,) = json.loads(report("sarif", {"a.yaml": b"karpenter.sh/v1\0"}))["runs"]
    (note,) = scan["invocations"][0]["toolExecutionNotifications"]
    assert (scan["results"], note["level"]) == ([], "note")


def test_line_hashes_are_githubs_and_count_repeats():
    hashes = LineHashes(SourceFile("a", "kind: NodePool\nspec: {}\n"))
    assert [hashes.of_line(n) for n in (1, 2)] == ["65408736068defa0:1", "a76d08d73aea7fa6:1"]
    repeats = LineHashes(SourceFile("a", "ab\n" * 100))
    assert repeats.of_line(3) == repeats.of_line(1).replace(":1", ":3")


def test_github_annotations_escape_their_properties_and_put_errors_first(report):
    files = {"a.yaml": immortal_pool(), "b/50%,x:y.yaml": repeated_key("weight: 1")}
    error, warning, *_ = report("github", files, "--select", f"{TTL},duplicate-key").splitlines()
    assert error.startswith(
        "::error file=b/50%25%2Cx%3Ay.yaml,line=15,endLine=15,"
        "col=3,endColumn=9,title=duplicate-key::"
    )
    assert "%0AKeep one of the two" in error
    assert warning.startswith("::warning file=a.yaml,line=14,")


def test_github_says_how_many_it_will_not_show(report):
    files = {f"{n}/pool.yaml": immortal_pool() for n in range(12)}
    assert "leaves 2 findings in this log" in report("github", files, "--select", TTL)


def test_gitlab_issues_have_unique_fingerprints(report):
    files = {"a.yaml": node_pool(spec="weight: 1\nweight: 1\nweight: 1")}
    first, second = json.loads(report("gitlab", files, "--select", "duplicate-key"))
    assert first["fingerprint"] != second["fingerprint"]
    assert (first["check_name"], first["severity"]) == ("duplicate-key", "critical")
    assert first["location"] == {"path": "a.yaml", "lines": {"begin": 15}}


@pytest.mark.parametrize(("fail_on", "failures"), [("warning", 1), ("never", 1), ("error", 0)])
def test_junit_fails_the_cases_that_fail_the_run(report, fail_on, failures):
    xml = report("junit", {"a.yaml": immortal_pool()}, "--select", TTL, "--fail-on", fail_on)
    suites = ElementTree.fromstring(xml)
    assert (suites.get("tests"), suites.get("failures")) == ("1", str(failures))
    assert suites.find("testsuite/testcase").get("name") == f"{TTL} at a.yaml:14:20"


def test_a_clean_junit_report_has_a_passing_test(report):
    suites = ElementTree.fromstring(report("junit", {}))
    assert (suites.get("tests"), suites.get("failures")) == ("1", "0")


def test_markdown_fits_a_comment_and_says_what_it_left_out(report):
    pools = "---\n".join(immortal_pool(f"p{n}") for n in range(300))
    markdown = report("markdown", {"a.yaml": pools, "b.yaml": node_class()}, "--select", TTL)
    assert markdown.startswith("## nodevet: 300 warnings\n")
    assert f"And {300 - markdown.count('| warning |')} more" in markdown
    assert len(markdown) < 65_536
