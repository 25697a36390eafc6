import pytest

from tests.support.capacity import auto_pool, capacities, pool
from tests.support.manifests import node_class


def test_the_formulas_give_every_documented_row(project):
    (capacity,) = capacities(project, pool(), node_class())
    assert len(capacity.candidates) == 1382
    for one in capacity.candidates:
        # Some rows have no ENI figures: their pods are taken from the row, the rest computed.
        documented = [int(one.cells[f"allocatable_{x}"]) for x in ("cpu_m", "memory_mib", "pods")]
        assert list(capacity.allocatable(one)[1:]) == documented, one.name


# An m5.large has 2 vCPUs, 29 addresses, and 7,577 MiB after the VM's overhead.
@pytest.mark.parametrize(
    ("alias", "kubelet", "expected"),
    [
        ("al2023", "{}", (1930, 6903, 29)),
        ("al2023", "{maxPods: 110}", (1930, 6903, 110)),
        ("bottlerocket", "{maxPods: 110}", (1930, 7577 - 1465 - 100, 110)),
        ("windows2022", "{}", (1930, 7577 - 1465 - 100, 110)),
        ("al2023", "{podsPerCore: 5}", (1930, 6903, 10)),
        ("al2023", "{podsPerCore: 0}", (1930, 6903, 29)),
        ("bottlerocket", "{podsPerCore: 5}", (1930, 6903, 29)),
        ("al2023", "{kubeReserved: {memory: 1Gi}}", (1930, 7577 - 1024 - 100, 29)),
        ("al2023", "{kubeReserved: {cpu: 200m}, systemReserved: {cpu: 100m}}", (1700, 6903, 29)),
        ("al2023", "{systemReserved: {memory: 64Gi}}", (1930, 0, 29)),
        ("al2023", "{evictionHard: {memory.available: 10%}}", (1930, 7003 - 758, 29)),
        ("al2023", "{evictionHard: {memory.available: 100%}}", (1930, 7003, 29)),
        ("al2023", "{evictionSoft: {memory.available: 1Gi}}", (1930, 6903, 29)),
        ("al2023", "{maxPods: '${PODS}'}", (1930, 6903, None)),
        ("bottlerocket", "{maxPods: '${PODS}'}", (1930, None, None)),
        ("al2023", "{evictionHard: {memory.available: '1.2.3%'}}", (1930, None, 29)),
        ("al2023", "${KUBELET}", (None, None, None)),
    ],
)
def test_kubelet_settings_and_the_family_count(project, alias, kubelet, expected):
    used = node_class(ami=f"alias: {alias}@latest", spec=f"kubelet: {kubelet}")
    (capacity,) = capacities(project, pool("type In m5.xlarge m5.large"), used)
    assert capacity.smallest.instance_type.name == "m5.large"
    assert capacity.smallest[1:] == expected


def test_the_soft_threshold_counted_before_1_9(project):
    used = node_class(spec="kubelet: {evictionSoft: {memory.available: 1Gi}}")
    (capacity,) = capacities(project, pool("type In m5.large"), used, karpenter="1.8.2")
    assert capacity.smallest.memory_mib == 7003 - 1024


@pytest.mark.parametrize("make", [pool, auto_pool])
def test_without_a_class_only_the_type_is_known(project, make):
    (capacity,) = capacities(project, make("type In m5.large"))
    assert capacity.smallest == (capacity.candidates.smallest, None, None, None)
