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
