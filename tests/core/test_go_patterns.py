import pytest

from nodevet.core.go_patterns import find_matches, has_match

DNS_NAME = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"


@pytest.mark.parametrize(
    ("pattern", "value", "expected"),
    [
        (r"^v\d+$", "v1", ["v1"]),
        (r"^v\d+$", "v1\n", []),
        (r"\d", "\u0663", []),
        (DNS_NAME, "nodes." * 40 + "internal", ["nodes." * 40 + "internal"]),
        (DNS_NAME, "nodes." * 40 + "Internal", []),
        (r"\pL+|\Q.*\E", "é.*", ["é", ".*"]),
        ("a*", "baab", ["", "aa", ""]),
        (r"\b", "é ab", ["", ""]),
        (r"\w+$", "caf\udce9.yaml", ["yaml"]),
    ],
)
def test_matches_are_those_that_go_finds(pattern, value, expected):
    assert [match[0] for match in find_matches(pattern, value)] == expected
    assert has_match(pattern, value) is bool(expected)


@pytest.mark.parametrize("pattern", ["(", "a(?=b)", r"(a)\1", "a{1001}"])
def test_a_pattern_that_go_refuses_gives_no_answer_and_no_log(pattern, capfd):
    assert find_matches(pattern, "aab") is None
    assert has_match(pattern, "aab") is None
    assert capfd.readouterr().err == ""
