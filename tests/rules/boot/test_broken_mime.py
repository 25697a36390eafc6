import pytest

from tests.support.boot import AL2, CUSTOM, SHEBANG, embedded, mime, node_config

RULE = "broken-mime"
SCRIPT = ("text/x-shellscript", f"{SHEBANG}ls")
TWO = mime(SCRIPT, SCRIPT)
TYPE = 'Content-Type: multipart/mixed; boundary="B"'
CONFIG = "text/cloud-config"
APPENDED = f"{CONFIG}\nMerge-Type: list(append)+dict(recurse_list)"  # Karpenter drops it on AL2023
JOINS = ("text/x-shellscript", f"{SHEBANG}/etc/eks/bootstrap.sh a")
FIRING = [
    (embedded(mime(JOINS, end="--B--\\"), CUSTOM), "note", "--B--\\"),
    (embedded(mime(JOINS).replace("script\n\n", "script\n"), CUSTOM), "note", "#!/bin/bash"),
    (embedded(mime(JOINS, (CONFIG, "runcmd: [a]"), end="--B--;"), CUSTOM), "warning", "--B--;"),
    (embedded(mime(SCRIPT, end="--B--;"), CUSTOM), "warning", "--B--;"),
    (embedded(mime(JOINS, end="--B--;"), AL2), "error", "--B--;"),
    (embedded(mime(("text/x-shellscript", SHEBANG), end="  --B--")), "error", "--B--"),
    (embedded(mime(SCRIPT, end="--B--;")), "error", "--B--;"),
    (embedded(mime(SCRIPT, end="--C--")), "error", "--C--"),
    (embedded(mime(SCRIPT, end="-B--\necho done")), "error", "-B--"),
    (embedded(mime(SCRIPT, end="")), "error", "ls"),
    (embedded(TWO.replace("--B\n", "--C\n", 1)), "warning", "--C"),
    (embedded(TWO.replace("ls\n--B\n", "ls\n--B;\n")), "warning", "--B;"),
    (embedded(TWO.replace("ls\n--B\n", "ls\n--B--\n--B\n")), "warning", "--B--"),
    (embedded(TWO.replace("--B", "B")), "warning", "B"),
    (embedded(TWO.replace('"B"', '"C"')), "warning", "C"),
    (embedded(TWO.replace("--B\n", "--B\n\n", 1)), "warning", "Content-Type: text/x-shellscript"),
    (embedded(TWO.replace("1.0\n", "1.0\n\n")), "error", TYPE),
    (embedded(TWO.replace("1.0\n", "1.0\n  ")), "error", TYPE),
    (embedded(TWO.partition("\n")[2], CUSTOM), "warning", TYPE),
    (embedded(mime((CONFIG, "runcmd: [a]"), (CONFIG, "runcmd: [b]"))), "note", "runcmd"),
    (embedded(mime((CONFIG, "runcmd: [a]"), (APPENDED, "runcmd: [b]"))), "note", "runcmd"),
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
    ({"userdata.txt": mime(("text/x-shellscript", SHEBANG), end="")}, "warning", "#!/bin/bash"),
]
NEAR_MISSES = [
    embedded(f"MIME-Version: 1.0\n{TYPE}\n\n --B\n"),
    embedded(TWO.partition("\n")[2]),
    embedded(mime((CONFIG, "runcmd: [a]"), (APPENDED, "runcmd: [b]")), AL2),
    embedded(mime(("multipart/mixed; boundary=C", "--C\nContent-Type: text/plain\n\na\n--C--"))),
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
