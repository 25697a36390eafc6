"""What holds for any mix of faults, in any kind of file."""

import json
from collections import Counter
from contextlib import chdir

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.support.boot import FULL_UNIT, SHEBANG, writes, writes_drop_in
from tests.support.fixing import UNSAFE, contents, fix
from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit
from tests.support.running import check, run

UNIT = "/etc/systemd/system/containerd.service"
SAFE_FAULTS = [
    "limts: {cpu: 100}",
    "weight: '10'",
    "disruption:\n  consolidationPolicy: WhenUnderutilized  # kept\n  budgets:\n  - nodes: 1",
]
SAFE_WORDS = ("limts", "spec.weight", "spec.disruption")
TEMPLATE_FAULTS = ["", "expireAfter: 7d", "expireAftr: 24h", "kubelet:\n  # kept\n  maxPods: 50"]
BOOT_FAULTS = [
    "dnf update -y --releasever=latest  # kept\n",
    writes(UNIT, FULL_UNIT.replace("LimitNPROC=infinity\n", "").replace("Delegate=yes\n", "")),
    writes_drop_in("ExecStart=/bin/kubelet", "kubelet") + "systemctl restart kubelet\n",
]
FIXABLE = {
    *("unknown-field", "schema-violation", "missing-node-ttl", "floating-ami", "bad-shebang"),
    *("unpinned-package-upgrade", "missing-limit-nproc", "unsafe-runtime-unit"),
    *("execstart-not-reset", "missing-daemon-reload"),
}


@st.composite
def projects(draw):
    def some(faults):
        return draw(st.lists(st.sampled_from(faults), unique=True))

    spec = some(SAFE_FAULTS)
    if draw(st.booleans()):
        spec.append("taints:\n  - {key: a, effect: NoSchedule}")
    template = draw(st.sampled_from(TEMPLATE_FAULTS))
    if "expire" not in template:
        spec.append(draw(st.sampled_from(["", "expireAfter: 720h", "expireAfter: 48h"])))
    if SAFE_FAULTS[0] not in spec:
        template += draw(st.sampled_from(["", "\nlimits: {cpu: 100}"]))
    pool = node_pool(spec="\n".join(spec), template=template)
    user_data = "".join([SHEBANG, "set -e\n", *some(BOOT_FAULTS)])
    owner = node_class(user_data=user_data).replace("|\n", draw(st.sampled_from(["|\n", "|\n\n"])))
    layouts = [
        {"pool.yaml": pool, "class.yaml": owner},
        {"all.yaml": f"# kept\n{pool}---\n{owner}"},
        {"a.yaml": pool, "b.yaml": owner, "kustomization.yaml": "resources: [a.yaml, b.yaml]\n"},
    ]
    line_end, encoding = draw(st.sampled_from([("\n", "utf-8"), ("\r\n", "utf-8-sig")]))
    files = draw(st.sampled_from(layouts))
    return {path: text.replace("\n", line_end).encode(encoding) for path, text in files.items()}


def errors(report):
    return Counter(one["message"] for one in report.findings if one["severity"] == "error")


def effects_on_nodes():
    radius = json.loads(run("diff", "HEAD", "--format", "json").stdout)
    return {one["effect"] for one in radius["pools"] + radius["classes"]} - {"none"}


def assert_nothing_is_lost(old, new):
    assert b"".join(new.values()).count(b"# kept") == b"".join(old.values()).count(b"# kept")
    for path, data in new.items():
        assert data.count(b"\r\n") == (data.count(b"\n") if b"\r" in old[path] else 0)


@settings(
    max_examples=20,
    phases=[Phase.generate],
    suppress_health_check=[*settings().suppress_health_check, HealthCheck.function_scoped_fixture],
)
@given(projects())
def test_safe_fixes_replace_no_node_and_all_fixes_leave_no_finding(
    project, tmp_path_factory, files
):
    folder = tmp_path_factory.mktemp("project")
    with chdir(folder):
        commit(folder, files)
        before = check(folder)

        fix()
        after = check(folder)
        assert not errors(after) - errors(before)
        assert not [one for one in after.findings if any(w in one["message"] for w in SAFE_WORDS)]
        assert not effects_on_nodes()

        fix(*UNSAFE)
        final = check(folder)
        assert not FIXABLE & {one["rule"] for one in final.findings}
        assert not errors(final)
        assert effects_on_nodes()
        fixed = contents(folder)
        assert_nothing_is_lost(files, fixed)
        fix(*UNSAFE)
        assert contents(folder) == fixed
