import pytest

from nodevet.resolve.capacity.changes import Extent, excluded_nodes
from tests.support.capacity import azure_pool, capacities, pool
from tests.support.manifests import node_class

NONE, UNKNOWN, SOME, ALL = Extent


@pytest.mark.parametrize(
    ("old", "new", "extent"),
    [
        ("family In m5 c5", "family In c5 m5", NONE),
        ("family In m5", "family In m5 c5", NONE),
        ("family In m5; arch In amd64", "family In m5", NONE),
        ("family In m5", "family In m5; arch In amd64", NONE),
        ("family In m5", "category In m", NONE),
        ("generation Gt 4", "generation Gte 5", NONE),
        ("generation Gt 4", "generation Gt 5", SOME),
        ("family In m5 c5", "family In m5 r5", SOME),
        ("arch In amd64", "arch In arm64", ALL),
        ("type In m5.large c5.xlarge", "family In m5; size In xlarge", ALL),
        ("family In p99", "family In p99 p4d", NONE),
        ("family In p3 p4d", "family In p4d", SOME),
        ("family In p99", "family In p4d", ALL),
        ("family In p99", "family In p99; cpu Gt 8", UNKNOWN),
        ("", "capacity In spot on-demand; os In linux", NONE),
        ("", "capacity In on-demand", SOME),
        ("capacity In spot", "capacity In on-demand", ALL),
        ("", "zone In eu-west-1a", SOME),
        ("zone In a b", "zone NotIn c", NONE),
        ("", "=team In web", ALL),
        ("", "=team Exists", ALL),
        ("", "=team NotIn web", NONE),
        ("=team Exists", "=team In web", SOME),
        ("=rank Gt 1; =rank Lt 4", "=rank In 2 3", NONE),
        ("", "tenancy In default", UNKNOWN),
        ("family In ${A}", "family In ${A}", NONE),
        ("family In ${A}", "family In ${A} m5", NONE),
        ("family In ${A}", "family In ${B}", UNKNOWN),
        ("family In ${A}", "family In m5", UNKNOWN),
        ("family In ${A}", "family In ${A}; arch In amd64", UNKNOWN),
        ("family In ${A}; capacity In spot", "family In ${A}; capacity In on-demand", ALL),
        ("family In m5", "family In m5 ${A}", NONE),
        ("family In m5", "family In m5; ...", UNKNOWN),
        ("family In m5; ...", "family In m5; ...", NONE),
    ],
)
def test_how_many_allowed_nodes_a_change_excludes(project, old, new, extent):
    before, after = capacities(project, pool(old, name="a"), pool(new, name="b"), node_class())
    assert excluded_nodes(before, after).extent is extent


def test_the_cause_is_the_requirement_that_narrowed(project):
    old, new = pool("family In m5; zone In a b", name="a"), pool("family In m5 c5; zone In a")
    (cause,) = excluded_nodes(*capacities(project, old, new)).causes
    assert cause.described == "`topology.kubernetes.io/zone In [a]`"


def test_another_providers_types_are_compared_by_name(project):
    old, new = azure_pool("type In D2 D4", name="a"), azure_pool("type In D4")
    assert excluded_nodes(*capacities(project, old, new)).extent is SOME
