import pytest

from tests.support.capacity import (
    together,
)
from tests.support.manifests import node_class

RULE = "unsafe-metadata-options"


@pytest.mark.parametrize(
    ("options", "family", "graded"),
    [
        ("{httpEndpoint: disabled, httpTokens: optional}", None, [("error", "disabled")]),
        ("{httpEndpoint: disabled}", "Custom", []),
        ("{httpEndpoint: disabled}", "${FAMILY}", []),
        ("{httpTokens: optional}", "Custom", [("note", "optional")]),
        (
            "{httpProtocolIPv6: disabled, httpTokens: required, httpPutResponseHopLimit: 3}",
            None,
            [],
        ),
    ],
)
def test_the_endpoint_and_tokens_are_checked(lint, options, family, graded):
    used = node_class(family=family, spec=f"metadataOptions: {options}")
    assert lint(together(used)).graded(RULE) == graded
