import pytest

from tests.support.boot import BOTTLEROCKET, embedded

RULE = "invalid-bottlerocket-setting"
FIRING = [
    (embedded("[settings]\nmotd = hi", BOTTLEROCKET), "error", "motd = hi"),
    (embedded("[settings.kubernetes]\nregistry-qps = '5'", BOTTLEROCKET), "error", "registry-qps"),
    (
        embedded("[settings.kubernetes.eviction-hard]\nmemory.available = '5%'", BOTTLEROCKET),
        "error",
        "memory",
    ),
    (
        embedded("[settings.host_containers.admin]\nenabled = true", BOTTLEROCKET),
        "error",
        "host_containers",
    ),
    (embedded("[settings.something-new]\na = 1", BOTTLEROCKET), "note", "something-new"),
    ({"userdata.toml": "[settings.kubernetes]\nmax-pod = 5\n"}, "error", "max-pod"),
]
NEAR_MISSES = [
    {"userdata.toml": "[settings.kubernetes]\ncluster-dns-ip = ['10.0.0.1']\n"},
    {"userdata.toml": "[settings.kubernetes]\nmax-pods = ${pods}\n${more}\n"},
    embedded("[settings.kubernetes]\n'node-labels' = {'a.b/c' = 'd'}", BOTTLEROCKET),
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []


NEWER_TOML = '[settings.kernel]\nsysctl = {\n  "a.b" = "1", # why\n}'


@pytest.mark.parametrize(
    ("toml", "karpenter", "underlined"),
    [
        ("settings.kubernetes = 1", "1.8.0", ["kubernetes"]),
        ("settings.kubernetes.static-pods.a.enabled = 'true'", "1.8.0", ["enabled"]),
        ("settings.kubernetes.static-pods.a.Enabled = true", "1.8.0", []),
        ("settings.kubernetes.static-pods.a.unheard-of = 1", "1.8.0", []),
        (
            "settings.kubernetes.credential-providers.a.image-patterns = '*'",
            "1.8.0",
            ["image-patterns"],
        ),
        ("settings.kubernetes.credential-providers.a.image-patterns = '*'", "0.33.0", []),
        ("settings.kubernetes.pod-pids-limit = '1'", "0.37.0", []),
        ("settings.bootstrap-commands.a.essential = 'yes'", "1.8.0", ["essential"]),
        ("settings.bootstrap-commands.a.essential = 'yes'", "1.0.0", ["essential"]),
        ("settings.bootstrap-commands.a.commands = [['apiclient', 'report']]", "1.8.0", []),
        ("settings.ecs.cluster = 'a'", "1.8.0", ["ecs"]),
        (NEWER_TOML, "1.13.0", ["sysctl = {"]),
        (NEWER_TOML, "1.14.0", []),
        (NEWER_TOML, None, []),
        (NEWER_TOML.replace('"1"', "1"), None, ["a.b"]),
        ('settings.motd = "\\x41"', "1.13.0", ['settings.motd = "\\x41"']),
        ("settings.motd = '{\\x41,}' # {,}", "1.13.0", []),
        ("settings.a = [{ b = [\n1,\n] }]".replace(".a", ".pki"), "1.13.0", []),
    ],
)
def test_karpenter_decodes_as_its_version_does(lint, toml, karpenter, underlined):
    flags = ["--karpenter-version", karpenter] if karpenter else []
    assert lint(embedded(toml, BOTTLEROCKET), *flags).underlined(RULE) == underlined


def test_bottlerocket_itself_reads_only_toml_1_0(lint):
    assert lint({"userdata.toml": NEWER_TOML}).graded(RULE) == [("error", "sysctl = {")]


def test_user_data_for_ecs_is_no_nodes(lint):
    assert not lint({"userdata.toml": "[settings.ecs]\n[settings.kernal]\n"}).findings
