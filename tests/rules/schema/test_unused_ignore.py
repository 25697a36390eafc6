import pytest

from tests.support.manifests import node_pool
from tests.support.samples import repeated_key

RULE = "unused-ignore"


def commented(comment):
    return {"pool.yaml": node_pool(spec=f"weight: 1  # nodevet: {comment}")}


@pytest.mark.parametrize(
    ("comment", "said"),
    [
        ("ignore[duplicate-key] old", "covers no finding"),
        ("ignore[duplicate-kye]", "did you mean `duplicate-key`?"),
        ("ignore duplicate-key", "names no rule"),
        ("ignore[]", "names no rule"),
        ("disable=duplicate-key", "names no rule"),
    ],
)
def test_a_comment_that_hides_nothing_is_a_note(lint, comment, said):
    finding = lint(commented(comment)).one(RULE)
    assert (finding["severity"], finding["line"]) == ("note", 14)
    assert said in finding["message"]


def test_each_id_of_a_comment_is_judged_alone(lint):
    pool = f"# nodevet: ignore[duplicate-key, yaml-syntax]\n{repeated_key('weight: 1')}"
    assert "`yaml-syntax`" in lint({"pool.yaml": pool}).one(RULE)["message"]


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ("", ["--ignore", "duplicate-key"]),
        ("", ["--select", RULE]),
        ("rules: {duplicate-key: off}", []),
        ("overrides: [{paths: [pool.yaml], rules: {duplicate-key: off}}]", []),
    ],
)
def test_a_rule_that_did_not_run_is_not_called_unused(lint, settings, arguments):
    files = {**commented("ignore[duplicate-key]"), ".nodevet.yaml": settings}
    assert not lint(files, *arguments).of(RULE)


def test_nothing_is_unused_in_a_file_that_does_not_parse(lint):
    assert not lint({"pool.yaml": node_pool(spec="a: [ # nodevet: ignore[duplicate-key]")}).of(RULE)


def test_the_note_can_itself_be_ignored(lint):
    assert not lint(commented(f"ignore[duplicate-key, {RULE}]")).of(RULE)
