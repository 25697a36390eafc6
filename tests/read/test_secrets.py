import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodevet.read.secrets import find_secrets, masked

CARRIERS = [
    "export DB_PASSWORD={}",
    'api_key = "{}"',
    "token: {}",
    '{{"secret": "{}"}}',
    "docker login -u me -p {} registry",
    "curl https://me:{}@example.com/a",
]


@given(st.sampled_from(CARRIERS), st.from_regex(r"q[a-z0-9][A-Za-z0-9_.]{6,30}", fullmatch=True))
def test_a_literal_is_found_and_masked_exactly(carrier, secret):
    line = carrier.format(secret)
    assert {line[one.value_start : one.value_end] for one in find_secrets(line)} == {secret}
    assert masked(line) == carrier.format("*" * len(secret))


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("reference", ["${THE_VALUE}", "$THE_VALUE", "{{.Values.it}}"])
def test_a_reference_is_neither_found_nor_masked(carrier, reference):
    line = carrier.format(reference)
    assert (list(find_secrets(line)), masked(line)) == ([], line)


@pytest.mark.parametrize(
    "line",
    [
        "token: fetched twice, then kept",
        "TOKEN=/var/run/secrets/token",
        "secret=arn:aws:secretsmanager:eu-north-1:1:secret:a",
        "password=short",
        'echo "password=" >> "/etc/some/file"',
    ],
)
def test_what_only_looks_like_one_is_not_found(line):
    assert list(find_secrets(line)) == []


@pytest.mark.parametrize("carrier", ["Authorization: Bearer {}", "curl -u me:{}", "--token {}"])
def test_more_is_masked_than_is_reported(carrier):
    assert masked(carrier.format("hunter22")) == carrier.format("********")
