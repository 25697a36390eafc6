import json

import pytest
import yaml

from tests.support.fixing import UNSAFE, changed_lines
from tests.support.manifests import node_class, node_pool
from tests.support.running import check

TTL = "expireAfter: 24h"
KUBELET = "# Dense nodes.\nkubelet:\n  maxPods: 110  # fixed\n  clusterDNS:\n    - 10.0.0.10"
HALF_MIGRATED = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  template:
    spec:
      nodeClassRef:
        apiVersion: karpenter.k8s.aws/v1beta1
        name: default
      requirements: []
  disruption:
    consolidationPolicy: WhenUnderutilized  # as before
    # A week.
    expireAfter: "168h"  # agreed
"""
MIGRATED = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: web
spec:
  template:
    spec:
      # A week.
      expireAfter: "168h"  # agreed
      nodeClassRef:
        group: karpenter.k8s.aws
        name: default
        kind: EC2NodeClass
      requirements: []
  disruption:
    consolidationPolicy: WhenEmptyOrUnderutilized  # as before
    consolidateAfter: 0s
"""


def test_the_leftovers_of_a_migration_are_cleared(project):
    files = {"pool.yaml": HALF_MIGRATED, "class.yaml": node_class()}
    changed_lines(project, files, *UNSAFE)
    assert (project / "pool.yaml").read_text() == MIGRATED


def test_safe_fixes_leave_hashed_fields_and_do_not_overrule_a_lifetime(project):
    assert changed_lines(project, {"pool.yaml": HALF_MIGRATED, "class.yaml": node_class()}) == [
        "-    consolidationPolicy: WhenUnderutilized  # as before",
        "+    consolidationPolicy: WhenEmptyOrUnderutilized  # as before",
        "+    consolidateAfter: 0s",
    ]


def test_moving_the_default_lifetime_is_safe_and_leaves_no_empty_map(mend, project):
    mend(
        "unknown-field",
        {"a.yaml": node_pool(spec="disruption:\n  expireAfter: 720h")},
        safe_only=True,
    )
    assert yaml.safe_load((project / "a.yaml").read_text()) == yaml.safe_load(
        node_pool(template="expireAfter: 720h")
    )


@pytest.mark.parametrize(("old", "removed"), [("24h", ["-    expireAfter: 24h"]), ("1h", [])])
def test_a_leftover_goes_only_if_its_new_place_agrees(mend, old, removed):
    spec = f"disruption:\n  consolidateAfter: 0s\n  expireAfter: {old}"
    assert mend("unknown-field", {"a.yaml": node_pool(template=TTL, spec=spec)}) == removed


@pytest.mark.parametrize(
    ("part", "old", "new", "safe"),
    [
        ("spec", "limts: {cpu: 1}", "limits: {cpu: 1}", True),
        ("spec", "weight: '10'", "weight: 10", True),
        ("spec", "disruption: {consolidateAftr: 1h}", "disruption: {consolidateAfter: 1h}", True),
        ("template", "expireAfter: '30d' # a month", "expireAfter: '720h' # a month", False),
        ("template", "expireAftr: 1h", "expireAfter: 1h", False),
        (
            "template",
            "taints: [{key: a, effect: NoSchedul}]",
            "taints: [{key: a, effect: NoSchedule}]",
            False,
        ),
    ],
)
def test_keys_and_values_are_respelt_in_place(project, part, old, new, safe):
    files, schema = {"a.yaml": node_pool(**{part: old})}, ("--select", "schema")
    assert bool(changed_lines(project, files, *schema)) == safe
    changed_lines(project, files, *schema, *UNSAFE)
    assert (project / "a.yaml").read_text() == node_pool(**{part: new})


def test_a_moved_block_gets_the_parents_that_it_lacks(mend, project):
    mend("unknown-field", {"a.yaml": node_pool(spec="labels:\n  team: web")})
    spec = yaml.safe_load((project / "a.yaml").read_text())["spec"]
    assert (list(spec), spec["template"]["metadata"]) == (["template"], {"labels": {"team": "web"}})


@pytest.mark.parametrize(
    "spell",
    [
        json.dumps,
        lambda data: json.dumps(data, indent=2),
        lambda data: yaml.dump(data, default_flow_style=True),
    ],
)
def test_json_and_flow_maps_are_migrated_too(project, spell):
    files = {"pool.yaml": spell(yaml.safe_load(HALF_MIGRATED)), "class.yaml": node_class()}
    changed_lines(project, files, *UNSAFE)
    text = (project / "pool.yaml").read_text()
    load = json.loads if files["pool.yaml"].lstrip("{ \n").startswith('"') else yaml.safe_load
    assert load(text) == yaml.safe_load(MIGRATED)


def test_kubelet_moves_to_the_class_in_its_indentation(mend, project):
    wide = yaml.dump(yaml.safe_load(node_class()), indent=4, sort_keys=False)
    pools = {f"{name}.yaml": node_pool(name, template=KUBELET) for name in ("a", "b")}
    mend("unknown-field", {"class.yaml": wide, **pools})
    moved = (
        "    # Dense nodes.\n    kubelet:\n        maxPods: 110  # fixed\n"
        "        clusterDNS:\n            - 10.0.0.10\n"
    )
    assert (project / "class.yaml").read_text() == wide.replace("node\n", f"node\n{moved}")
    assert [(project / f"{name}.yaml").read_text() for name in "ab"] == list(map(node_pool, "ab"))


@pytest.mark.parametrize(
    ("others", "paths"),
    [
        ({"b.yaml": node_pool("b")}, ()),
        ({"b.yaml": node_pool("b", template="kubelet: {maxPods: 20}")}, ()),
        ({"b.yaml": node_pool("b", ref="${CLASS}")}, ()),
        ({"class.yaml": node_class(spec="kubelet: {maxPods: 20}")}, ()),
        ({}, ("a.yaml",)),
    ],
)
def test_kubelet_stays_if_the_class_is_not_clearly_its_place(mend, others, paths):
    files = {"a.yaml": node_pool(template=KUBELET), "class.yaml": node_class()} | others
    assert mend("unknown-field", files, *paths) == []


def test_the_default_lifetime_is_written_but_never_chosen(mend):
    files = {"a.yaml": node_pool("a"), "b.yaml": node_pool("b", template="expireAfter: Never")}
    assert mend("missing-node-ttl", files, safe_only=True) == ["+      expireAfter: 720h"]


@pytest.mark.parametrize(("account", "fixed"), [("123456789012", True), ("${ACCOUNT}", False)])
def test_an_instance_profile_is_cut_to_its_name(mend, account, fixed):
    arn = f"arn:aws:iam::{account}:instance-profile/eks/nodes"
    files = {"a.yaml": node_class().replace("role: node", f"instanceProfile: {arn}")}
    assert mend("instance-profile-arn", files, safe_only=True) == []
    assert mend("instance-profile-arn", files)[1:] == ["+  instanceProfile: nodes"] * fixed


@pytest.mark.parametrize(
    ("term", "family"),
    [
        ("alias: al2023@latest", None),
        ("alias: bottlerocket@latest", None),
        ("name: amazon-eks-node-al2023-x86_64-standard-1.32-*", "AL2023"),
        ("name: bottlerocket-aws-k8s-1.32-aarch64-v*", "Bottlerocket"),
        (
            "ssmParameter: /aws/service/eks/optimized-ami/1.32/amazon-linux-2-gpu"
            "/recommended/image_id",
            "AL2",
        ),
        (
            "ssmParameter: /aws/service/bottlerocket/aws-k8s-1.32/x86_64/latest/image_id",
            "Bottlerocket",
        ),
    ],
)
def test_a_floating_image_is_pinned_to_a_release_that_exists_and_works(mend, project, term, family):
    files, version = (
        {"a.yaml": node_class(ami=term, family=family)},
        ("--kubernetes-version", "1.32"),
    )
    assert mend("floating-ami", files, *version, safe_only=True) == []
    assert len(mend("floating-ami", files, *version)) == 2
    report = check(project, *version)
    assert report.of("floating-ami") + report.of("unknown-ami-release") == []
    assert "error" not in report.severities("known-bad-ami")


@pytest.mark.parametrize("family", ["al2023", "bottlerocket"])
def test_a_pin_does_not_step_back_into_a_known_advisory(mend, project, family):
    assert mend("floating-ami", {"a.yaml": node_class(ami=f"alias: {family}@latest")})
    assert check(project).of("known-bad-ami") == []


def test_a_pattern_for_several_images_is_not_pinned(mend):
    files = {"a.yaml": node_class(ami="name: amazon-eks-node-al2023-*", family="AL2023")}
    assert mend("floating-ami", files) == []
