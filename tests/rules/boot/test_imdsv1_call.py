import pytest

from tests.support.boot import script, standalone

RULE = "imdsv1-call"
FIRING = [
    (
        script("wget -qO- 'http://[fd00:ec2::254]/latest'"),
        "warning",
        "wget -qO- 'http://[fd00:ec2::254]/latest'",
    ),
    (
        standalone('get() { curl 169.254.169.254/latest/$1; }\nA="$(get a)"'),
        "note",
        "curl 169.254.169.254/latest/$1",
    ),
]
NEAR_MISSES = [
    script('curl -H "$HEADER" http://169.254.169.254/latest'),
    script("curl $OPTIONS http://169.254.169.254/latest"),
    script("curl --noproxy 169.254.169.254 https://example.com"),
    script("curl http://169.254.169.254/latest", spec="metadataOptions: {httpTokens: '${T}'}"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
