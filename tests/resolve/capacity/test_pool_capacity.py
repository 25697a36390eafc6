import pytest

from nodevet.resolve.capacity import table
from nodevet.resolve.capacity.solver import solve
from tests.support.capacity import auto_pool, azure_pool, capacities, pool, provisioner, together
from tests.support.manifests import node_class


@pytest.mark.parametrize(
    ("document", "bounded", "exact"),
    [
        (pool("family In m5"), True, True),
        (pool("family In m5; zone In ${ZONE}"), True, True),
        (pool("family In m5 M6I m6i.large; family NotIn m99z"), True, True),
        (pool("generation Gte 9"), True, True),
        (pool("family In m5; cpu Gt ${CPUS}"), True, False),
        (pool("family In m5; size In ${SIZE}"), True, False),
        (pool("family In m5; =${KEY} In a"), True, False),
        (pool("family In m5; ..."), True, False),
        (pool("family In m5", labels="${LABELS}"), True, False),
        (pool("family In m5 ${FAMILY}"), False, False),
        (pool("family In m5 p99"), False, False),
        (pool("gpu-name In z900"), False, False),
        (pool("gpu-manufacturer In habana"), True, True),
        (pool("category In p; arch In arm64"), False, False),
        (pool("generation Gt 9"), False, False),
        (pool("generation In 9 10"), False, False),
        (azure_pool(), False, False),
    ],
)
def test_how_far_the_candidates_can_be_trusted(project, document, bounded, exact):
    (capacity,) = capacities(project, document)
    assert (capacity.bounded, capacity.exact, capacity.conflict) == (bounded, exact, None)


@pytest.mark.parametrize(
    ("document", "smallest"),
    [
        (pool(), "t2.nano"),
        (pool("beta.kubernetes.io/arch In arm64"), "t4g.nano"),
        (pool(labels="{node.kubernetes.io/instance-type: r5.large}"), "r5.large"),
        (pool(".category In r"), "t2.nano"),
        (auto_pool(".family In t3"), "t3.medium"),
        (provisioner(), "c7a.medium"),
        (provisioner("arch In arm64"), "c6g.medium"),
        (provisioner("generation In 4"), "c4.large"),
    ],
)
def test_labels_aliases_and_implied_requirements_select(project, document, smallest):
    (capacity,) = capacities(project, document)
    assert capacity.smallest.instance_type.name == smallest


def test_only_types_that_an_image_can_boot_are_launchable(project):
    windows = node_class(ami="alias: windows2022@latest")
    (capacity,) = capacities(project, pool("type In m6g.medium m6i.large"), windows)
    assert capacity.candidates.names == ["m6g.medium", "m6i.large"]
    assert capacity.launchable.names == ["m6i.large"]


def test_pools_with_equal_requirements_are_solved_once(project):
    solve.cache_clear()
    capacities(project, *(pool("category In c m", name=f"p{number}") for number in range(20)))
    assert solve.cache_info().misses == 1


def test_a_scan_with_no_pool_does_not_load_the_table(lint):
    for cached in (table._table, table._masks, table._instance_type, solve):
        cached.cache_clear()
    lint(together(node_class(spec="kubelet: {maxPods: 110}")))
    assert table._table.cache_info().misses == 0
