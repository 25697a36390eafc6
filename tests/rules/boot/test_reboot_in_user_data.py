import pytest

from tests.support.boot import AL2, SHEBANG, embedded, mime, script, standalone

RULE = "reboot-in-user-data"
NAMED = "text/x-shellscript\nContent-Disposition: attachment; filename="
FIRING = [
    (embedded(mime(("text/cloud-config", "bootcmd: [reboot]"))), "error", "reboot"),
    (embedded(mime(("text/cloud-config", "bootcmd: [a || reboot]")), AL2), "note", "reboot"),
    (embedded(mime((f"{NAMED}a.sh", f"{SHEBANG}reboot")), AL2), "error", "reboot"),
    (embedded(mime((f"{NAMED}setup.sh", f"{SHEBANG}reboot")), AL2), "note", "reboot"),
    (script("needs-restarting -r || shutdown -r now", AL2), "error", "shutdown -r now"),
    (script("systemctl reboot"), "note", "systemctl reboot"),
    (standalone("init 6\nls"), "note", "init 6"),
]
NEAR_MISSES = [
    script("echo reboot > /s\nbash -n /s", AL2),
    script("rm /var/lib/cloud/instances/*/sem/config_scripts_user\nreboot", AL2),
    script("shutdown -r +5\necho reboot", AL2),
    standalone("ls\nreboot"),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []


def test_a_last_reboot_still_comes_before_the_bootstrap_of_eksctl(lint):
    cluster = """
        apiVersion: eksctl.io/v1alpha5
        kind: ClusterConfig
        nodeGroups: [{name: web, amiFamily: AmazonLinux2, preBootstrapCommands: [reboot]}]
    """
    assert lint({"cluster.yaml": cluster}).graded(RULE) == [("note", "reboot")]
