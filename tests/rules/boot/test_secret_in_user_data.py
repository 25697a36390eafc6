import pytest

from tests.support.boot import CUSTOM, embedded, script

RULE = "secret-in-user-data"
FIRING = [
    (script("docker login \\\n-p made-up"), "warning", "login \\"),
    (script("export DB_PASSWORD='made up value'"), "warning", "DB_PASSWORD='made up value"),
    (script("docker login -u a -p made-up"), "warning", "login -u a -p made-up"),
    (script("KEY=AKIA" + "X1" * 8), "warning", ("AKIA" + "X1" * 8)),
    (
        embedded("#cloud-config\napi_key: made-up-value", CUSTOM),
        "warning",
        "api_key: made-up-value",
    ),
]
NEAR_MISSES = [
    script("vault login -path=aws-prod\niscsiadm --login -p 10.0.0.5:3260"),
    script("A_TOKEN=eks/prod/agent\necho 'a ALL=NOPASSWD: SERVICES'\necho no token: aborting"),
    script("python <<E\nsecret = boto3.client(a)\nE\ngrep -oP 'token=\\K[a-z0-9]+'"),
    script(
        "TOKEN=short\nA_TOKEN=$(cat /a)\nB_SECRET=arn:aws:secretsmanager:a:1:secret:made-up-name"
    ),
    script('echo "Enter the token: " && echo "something long"\n[ $TOKEN == something-long ]'),
    script("echo $A | docker login --password-stdin\ncurl https://a:$B@example.com"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
