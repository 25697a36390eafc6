import pytest

from tests.support.boot import AL2, SHEBANG, embedded, mime, node_config

RULE = "broken-mime"
FIRING = [
    (embedded(mime(("text/x-shellscript", SHEBANG), end="  --B--")), "error", "--B"),
    (
        embedded(mime(("text/x-shellscript", SHEBANG)).replace('"B"', "B/").replace("--B", "--B/")),
        "error",
        "B/",
    ),
    (
        embedded(mime(("text/x-shellscript", SHEBANG)).replace("multipart/mixed", "text/plain")),
        "error",
        'text/plain; boundary="B"',
    ),
    (
        embedded(mime(("application/node.eks.aws", node_config("{}"))).replace("aws\n\n", "aws\n")),
        "error",
        "apiVersion: node.eks.aws/v1alpha1",
    ),
    (
        embedded(mime(("text/x-shellscript", SHEBANG), end="--B--\nContent-Type: a/b\n\nls")),
        "warning",
        "--B--",
    ),
    (embedded(mime(("text/x-shellscript", node_config("{}")))), "warning", "text/x-shellscript"),
    (
        embedded(
            mime(("text/x-shellscript\nContent-Transfer-Encoding: base64", "IyEvYmluL3NoCg=="))
        ),
        "warning",
        "base64",
    ),
    (
        embedded(mime(("text/x-shellscript", SHEBANG)).replace("MIME", "Mime"), AL2),
        "warning",
        "Mime-Version: 1.0",
    ),
    ({"userdata.txt": mime(("text/x-shellscript", SHEBANG), end="")}, "warning", "--B"),
]
NEAR_MISSES = [
    embedded(mime(("text/cloud-config", "runcmd: [echo NodeConfig]"))),
    embedded(mime(("text/x-shellscript", SHEBANG), end="--B")),
    embedded(mime(("text/x-shellscript", SHEBANG), end="--B--  ")),
    embedded(mime(("text/x-shellscript", SHEBANG), end="${rest}")),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []
