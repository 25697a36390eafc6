"""A fix removes the hazard, and leaves all else as it was meant. If it cannot, there is none."""

import json

import pytest
import yaml

from tests.support.boot import (
    FULL_UNIT,
    SHEBANG,
    drop_in,
    embedded,
    mime,
    node_config,
    script,
    writes_drop_in,
)
from tests.support.fixing import offered
from tests.support.images import cloud_config, older_class, pinned
from tests.support.manifests import node_class, node_pool

DROP_IN = "/etc/systemd/system/containerd.service.d/a.conf"
EDITS_UNIT = writes_drop_in("LimitNOFILE=1048576")
RESTART = "systemctl restart containerd"
SCRIPT_PART = ("text/x-shellscript", f"{SHEBANG}true")
PATCH = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: web\nspec:\n"
LEFTOVER = "disruption:\n  expireAfter: 1h"
WAITS = "disruption:\n  consolidateAfter: 1h"
NO_WAIT = node_pool(spec="disruption:\n  consolidateAfter: 0")


def patched(pool, patch):
    return {
        "base/pool.yaml": pool,
        "base/kustomization.yaml": "resources: [pool.yaml]",
        "prod/kustomization.yaml": "resources: [../base]\npatches: [{path: pool.yaml}]",
        "prod/pool.yaml": PATCH + "".join(f"  {line}\n" for line in patch.split("\n")),
    }


@pytest.mark.parametrize(
    "code",
    [
        f"yes |\n  {RESTART}",
        f"cat <<END |\ntext\nEND\n{RESTART}",
        f"if true; then\n  test -e /a &&  # only then\n    {RESTART}\nfi",
        f"test -e /a ||\n  # or else\n  retry {RESTART}",
        f"! \\\n  {RESTART}",
    ],
)
def test_no_reload_takes_the_place_of_a_restart_in_a_chain(project, code):
    assert offered(project, "missing-daemon-reload", script(EDITS_UNIT + code)) == []


def test_no_reload_becomes_an_argument_of_a_listed_command(project):
    unit = f"write_files:\n  - path: {DROP_IN}\n    content: '[Service]'\n"
    files = cloud_config(f"{unit}runcmd:\n  - - sh\n    - -c\n    - {RESTART}")
    assert offered(project, "missing-daemon-reload", files) == []


@pytest.mark.parametrize(
    ("code", "added"),
    [
        (f"retry sudo {RESTART}", "sudo systemctl daemon-reload"),
        (f"for i in 1 2; do\n{RESTART} && break\ndone", "systemctl daemon-reload"),
        (f"test -e /a && {{\n{RESTART}\n}}", "systemctl daemon-reload"),
        (f"true  # a &&\n{RESTART}", "systemctl daemon-reload"),
    ],
)
def test_a_reload_runs_when_and_as_the_restart_does(mend, code, added):
    assert mend("missing-daemon-reload", script(EDITS_UNIT + code)) == [f"+    {added}"]


@pytest.mark.parametrize(
    "files",
    [
        {"containerd.service": f"{FULL_UNIT}ExecStart=/sbin/modprobe overlay\n"},
        drop_in("ExecStart=\nExecStart=/usr/bin/containerd\nExecStart=/bin/report"),
        script(f"printf '%s\\n' '[Service]' \\\n  ExecStart=/usr/bin/containerd \\\n  >{DROP_IN}"),
    ],
)
def test_no_reset_drops_a_command_of_its_own_file_or_cuts_a_line(project, files):
    assert offered(project, "execstart-not-reset", files) == []


@pytest.mark.parametrize(
    ("lines", "other", "count"),
    [
        ("LimitNOFILE=65536\nlimitnofile=1048576", "00-other.conf", 0),
        ("limitnofile=1048576", "99-other.conf", 0),
        ("limitnofile=1048576", "00-other.conf", 1),
    ],
)
def test_a_key_is_not_respelt_onto_one_that_stands_beside_or_after_it(project, lines, other, count):
    files = drop_in(lines) | {f"containerd.service.d/{other}": "[Service]\nLimitNOFILE=65536\n"}
    assert len(offered(project, "ignored-unit-setting", files)) == count


@pytest.mark.parametrize("line", ["killmode=mixed", "limitnofile=1024"])
def test_a_harmful_setting_is_not_made_to_work(mend, line):
    changes = mend("ignored-unit-setting", drop_in(f"{line}\ntasksmax=infinity"))
    assert changes == ["-tasksmax=infinity", "+TasksMax=infinity"]


@pytest.mark.parametrize(
    ("part", "good", "bad", "count"),
    [
        (SCRIPT_PART, "Content-Type: text", "Content-Type text", 0),
        (SCRIPT_PART, "; boundary", ";\nboundary", 0),
        (SCRIPT_PART, "script\n", 'script;\nname="a.sh"\n', 0),
        (("text/cloud-config", "runcmd:\n- echo"), "config\n\n", "config\n", 0),
        (SCRIPT_PART, "script\n\n", 'script;\n  name="a.sh"\n', 1),
        (("application/node.eks.aws", node_config("kubelet: {}")), "aws\n\n", "aws\n", 1),
    ],
)
def test_a_blank_line_goes_only_between_headers_and_body(project, part, good, bad, count):
    assert len(offered(project, "broken-mime", embedded(mime(part).replace(good, bad)))) == count


@pytest.mark.parametrize("is_on", ["true", "false"])
def test_mime_is_not_closed_in_or_above_a_condition(project, is_on):
    ending = "{{- if .Values.more }}\necho more\n{{- end }}"
    files = {
        "Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
        "values.yaml": f"more: {is_on}\n",
        "templates/class.yaml": embedded(mime(SCRIPT_PART, end=ending))["class.yaml"],
    }
    assert offered(project, "broken-mime", files) == []


def test_the_name_of_a_role_is_not_taken_for_an_instance_profile(project):
    arn = "instanceProfile: arn:aws:iam::123456789012:role/nodes"
    files = {"a.yaml": node_class().replace("role: node", arn)}
    assert offered(project, "instance-profile-arn", files) == []


@pytest.mark.parametrize(
    ("term", "family", "count"),
    [
        ("{name: amazon-eks-node-1.30-*, owner: '111122223333'}", "AL2", 0),
        ("{name: amazon-eks-node-1.30-*, tags: {approved: 'yes'}}", "AL2", 0),
        ("name: amazon-eks-node-1.30-hardened-*", "AL2", 0),
        ("name: amazon-eks-node-al2023-x86_64-nvidia-560-1.30-*", "AL2023", 0),
        ("name: bottlerocket-aws-k8s-1.29-x86_64-*", "Bottlerocket", 0),
        (
            "ssmParameter: /aws/service/bottlerocket/aws-ecs-2/x86_64/latest/image_id",
            "Bottlerocket",
            0,
        ),
        ("{name: amazon-eks-arm64-node-1.30-v*, owner: amazon}", "AL2", 1),
        ("name: bottlerocket-aws-k8s-1.34-nvidia-x86_64-*", "Bottlerocket", 1),
    ],
)
def test_a_pin_selects_an_image_that_exists(project, term, family, count):
    assert len(offered(project, "floating-ami", pinned(term, family=family))) == count


@pytest.mark.parametrize(("more", "count"), [("aws::owners: amazon", 1), ("approved: 'yes'", 0)])
def test_a_template_that_also_selects_by_tag_is_not_pinned(project, more, count):
    selector = f"amiSelector: {{'aws::name': amazon-eks-node-1.30-*, {more}}}"
    assert len(offered(project, "floating-ami", older_class(selector, template=True))) == count


@pytest.mark.parametrize(
    "parts",
    [
        {"template": "expireAfter: 0"},
        {"spec": "limts: {cpu: 1}\nlimits:"},
        {"spec": "limts: {cpu: 1}\nlimitz: {cpu: 2}"},
        {"spec": "limts: {cpu: 1}\n<<: {limits: {cpu: 2}}"},
        {"spec": f"expireAfter: 2h\n{WAITS}\n  expireAfter: 1h"},
    ],
)
def test_no_fix_chooses_between_two_meanings(project, parts):
    assert offered(project, "schema", {"a.yaml": node_pool(**parts)}) == []


@pytest.mark.parametrize(
    "files",
    [
        patched(node_pool(spec=WAITS), LEFTOVER),
        patched(node_pool(spec=WAITS), f"{LEFTOVER}\n  consolidateAfter: 2h"),
        patched(node_pool(template="expireAfter: 1h", spec=WAITS), LEFTOVER),
    ],
)
def test_a_patch_neither_gives_its_value_to_the_base_nor_comes_to_delete_a_map(project, files):
    assert offered(project, "unknown-field", files) == []


def test_a_field_moves_within_a_base_that_is_patched(mend, project):
    mend("unknown-field", patched(node_pool(spec=f"{WAITS}\n  expireAfter: 1h"), "weight: 2"))
    moved = node_pool(template="expireAfter: 1h", spec=WAITS)
    assert yaml.safe_load((project / "base/pool.yaml").read_text()) == yaml.safe_load(moved)


@pytest.mark.parametrize(("quote", "count"), [('"', 0), ("'", 1)])
def test_new_quotes_do_not_end_the_text_around_them(project, quote, count):
    patch = "[{op: add, path: /spec/disruption/budgets, value: [{nodes: 1}]}]"
    files = {
        "pool.yaml": node_pool(spec=WAITS),
        "kustomization.yaml": "resources: [pool.yaml]\npatches:\n"
        f"- target: {{kind: NodePool}}\n  patch: {quote}{patch}{quote}\n",
    }
    assert len(offered(project, "schema-violation", files)) == count


@pytest.mark.parametrize(
    ("name", "text", "written"),
    [
        ("a.yaml", NO_WAIT, "0s"),
        ("a.json", json.dumps(yaml.safe_load(NO_WAIT)), '"0s"'),
        (
            "a.tf",
            'resource "kubernetes_manifest" "a" {\n  manifest = '
            + json.dumps(yaml.safe_load(NO_WAIT)).replace(": 0", ': false ? "1h" : 0')
            + "\n}\n",
            '"0s"',
        ),
    ],
)
def test_a_number_becomes_text_as_its_file_spells_text(mend, project, name, text, written):
    mend("schema-violation", {name: text})
    assert (project / name).read_text() == text.replace(": 0", f": {written}")
