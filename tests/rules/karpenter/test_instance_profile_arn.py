import pytest

from tests.support.capacity import (
    node_template,
    together,
)

RULE = "instance-profile-arn"


@pytest.mark.parametrize(
    ("value", "advice"),
    [
        ("arn:aws:iam::111122223333:instance-profile/eks/node", "last `/`: `node`."),
        ("arn:aws:iam::${ACCOUNT}:instance-profile/node", "last `/`."),
    ],
)
def test_an_arn_is_reported(lint, value, advice):
    report = lint(together(node_template(f"instanceProfile: {value}")))
    assert report.underlined(RULE) == [value]
    assert report.one(RULE)["help"].endswith(advice)


@pytest.mark.parametrize("value", ["arnica", "${PROFILE_ARN}", "[arn]"])
def test_anything_else_is_not(lint, value):
    assert lint(together(node_template(f"instanceProfile: {value}"))).of(RULE) == []
