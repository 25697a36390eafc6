"""`baseline` drops an entry only if it judged that place again and found it mended."""

import json
import os
import subprocess
import sys

import pytest

from nodevet.check.registry import built_in_rules
from nodevet.core.limits import MAX_FINDINGS
from tests.support.extras import needs_cel
from tests.support.manifests import node_class, node_pool
from tests.support.released import stored_project
from tests.support.repositories import commit
from tests.support.running import check, run, write_files
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool

FILE, SETTINGS = ".nodevet-baseline.json", ".nodevet.yaml"
DANGLING = "dangling-nodeclass-ref"
BROKEN = "a: [\n"


def with_ttl(value, name="web"):
    return node_pool(name, template=f"expireAfter: {value}")


def booting(script):
    return node_class(user_data=f"#!/bin/bash\n{script}\n")


POOL = {"pool.yaml": immortal_pool()}
OLD_IMAGE = {"class.yaml": node_class(ami="alias: bottlerocket@v1.13.4")}
AL2 = {"class.yaml": node_class(ami="alias: al2@latest")}
CHART = {
    "c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}",
    "c/templates/pool.yaml": with_ttl("{{ .Values.ttl }}"),
    "c/values.yaml": "ttl: 24h",
    "long.yaml": "ttl: Never",
    "short.yaml": "ttl: 1h",
}
# The finding stands in the template, and only some values bring it about.
SWITCHED = CHART | {
    "c/templates/pool.yaml": with_ttl("{{ if .Values.keep }}Never{{ else }}24h{{ end }}"),
    "c/values.yaml": "keep: false",
    "c/values-prod.yaml": "keep: true",
}
PATCH = "[{op: remove, path: /spec/template/spec/expireAfter}]"
OVERLAY = {
    "base/kustomization.yaml": "resources: [pool.yaml]",
    "base/pool.yaml": mortal_pool(),
    "prod/kustomization.yaml": (
        "resources: [../base]\npatches: [{path: ttl.yaml, target: {kind: NodePool}}]"
    ),
    "prod/ttl.yaml": PATCH,
}
MODULE = {
    "root/main.tf": 'module "pool" {\n  source = "../pool"\n  keep = true\n}\n',
    "pool/main.tf": (
        'variable "keep" { default = false }\nresource "kubectl_manifest" "pool" {\n'
        "  yaml_body = <<-YAML\n" + with_ttl('${var.keep ? "Never" : "24h"}') + "YAML\n}\n"
    ),
}
REMOTE = "git::https://example.com/modules.git//pool"
CALL = 'module "pool" {\n  source = "../pool"\n  ttl = "Never"\n}\n'
UNIT = 'terraform {\n  source = "../pool"\n}\ninputs = { ttl = "Never" }\n'
# The finding stands in the caller.
FED = {
    "root/main.tf": CALL,
    "pool/main.tf": (
        'variable "ttl" { default = "24h" }\nresource "kubectl_manifest" "pool" {\n'
        "  yaml_body = <<-YAML\n" + with_ttl("${var.ttl}") + "YAML\n}\n"
    ),
}
GROUP = """
module "eks" {
  source = "terraform-aws-modules/eks/aws"
  eks_managed_node_groups = {
    web = {
      ami_type = "AL2023_x86_64_STANDARD"
      cloudinit_pre_nodeadm = [{ content_type = "text/x-shellscript", content = %s }]
    }
  }
}
"""
BOOTED = {"main.tf": GROUP % 'file("boot.sh")', "boot.sh": "#!/bin/bash\nyum update -y\n"}
BUSY = MODULE | {"root/main.tf": MODULE["root/main.tf"] + GROUP % '""'}
RENDER = """
variable "env" {}
resource "kubectl_manifest" "p" {
  yaml_body = templatefile("${path.module}/%s.yaml.tpl", { ttl = "Never" })
}
"""
RENDERED = {"main.tf": RENDER % "prod", "prod.yaml.tpl": with_ttl("${ttl}")}
RELEASE = """
resource "helm_release" "a" {
  name = "a"
  chart = "%s"
  values = [yamlencode({ ttl = "Never" })]
}
"""
HELMFILE = "releases: [{name: a, chart: %s, values: [%s]}]"
SHARED = {
    "base/kustomization.yaml": "resources: [pool.yaml]",
    "base/pool.yaml": immortal_pool(),
    "prod/kustomization.yaml": "resources: [../base]",
    "dev/kustomization.yaml": "resources: [../base, map.yaml]",
    "dev/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n",
}
CIPHER = b"\0GITCRYPT\0abcdefgh"
LIMITLESS = {"pool.yaml": mortal_pool()}
LIMITED = {"pool.yaml": mortal_pool() + "  limits: {cpu: 100}\n"}


def sourced(files, path, source):
    return files, {path: files[path].replace("../pool", source)}


SCRIPT = "#!/bin/bash\nyum update -y\n/etc/eks/bootstrap.sh prod\n"
BUDGET = """
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: db}
    spec: {maxUnavailable: %s, selector: {matchLabels: {app: db}}}
"""
POLICY = "policies: [{id: named, kind: NodePool, require: %s, message: It has a name.}]"
ADVISORY = "- {id: ours, kind: regression, symptom: Pulls stall., conditions: {release: ['%s']}}"
AGING = {"c.yaml": node_class(ami="alias: al2023@v20260409")}


def baseline(*arguments, stdin=None):
    done = run("baseline", *arguments, stdin=stdin, env={"NODEVET_DEBUG": "1"})
    assert done.exit_code == 0, done.stderr
    return done.stdout


def entries(project, rule=None):
    found = json.loads((project / FILE).read_text())["findings"]
    return [one for one in found if rule in (None, one["rule"])]


def as_released(project):
    names = ("path", "rule", "object", "digest", "severity", "context", "advisories")
    found = [{name: one[name] for name in names if name in one} for one in entries(project)]
    write_files(project, {FILE: json.dumps({"version": 1, "findings": found})})


K8S = "--kubernetes-version"
OTHER_FLAGS = {
    "no version": (OLD_IMAGE, [K8S, "1.25"], []),
    "another version": (OLD_IMAGE, [K8S, "1.25"], [K8S, "1.34"]),
    "a milder version": (AL2, [K8S, "1.33"], [K8S, "1.32"]),
    "no Karpenter version": (POOL, ["--karpenter-version", "1.8.4"], []),
    "an earlier day": (AGING, ["--today=2030-01-01"], ["--today=2026-05-01"]),
    "no day": (AGING, ["--today=2030-01-01"], []),
    "no values": (CHART, ["--values", "long.yaml"], []),
    "other values": (CHART, ["--values", "long.yaml"], ["--values", "short.yaml"]),
    "values": (CHART | {"c/values.yaml": "ttl: Never"}, [], ["--values", "short.yaml"]),
    "no variable": ({"p.yaml": with_ttl("${TTL}")}, ["--var", "TTL=Never"], []),
    "another variable": ({"p.yaml": with_ttl("${TTL}")}, ["--var=TTL=Never"], ["--var=TTL=1h"]),
    "a variable": ({"p.yaml": with_ttl("${TTL:=Never}")}, [], ["--var=TTL=1h"]),
    "Terraform's variable": (
        {"main.tf": MODULE["pool/main.tf"]},
        ["--var=TF_VAR_keep=true"],
        [],
    ),
    "other settings": (POOL | {"lax.yml": f"rules: {{{TTL}: off}}"}, [], ["--config", "lax.yml"]),
    "another path": (POOL | OLD_IMAGE, [], ["class.yaml"]),
}


@pytest.mark.parametrize("is_early", [False, True], ids=["", "early"])
@pytest.mark.parametrize(("files", "first", "second"), OTHER_FLAGS.values(), ids=OTHER_FLAGS)
def test_a_run_with_other_flags_loses_nothing(project, files, first, second, is_early):
    commit(project, files)
    baseline(*second)
    assert check(project, *first).findings, "the flags must make a difference"
    (project / FILE).unlink()
    baseline(*first)
    if is_early:
        as_released(project)
    baseline(*second)
    baseline(*second)
    assert check(project, *first).findings == check(project, *second).findings == []


OUT_OF_SIGHT = {
    "it does not parse": (POOL, {"pool.yaml": immortal_pool() + BROKEN}),
    "nothing of ours is left": (POOL, {"pool.yaml": BROKEN}),
    "it is binary": (POOL, {"pool.yaml": b"\0\1\2"}),
    "it is excluded": (POOL, {SETTINGS: "exclude: [pool.yaml]"}),
    "the rule is off": (POOL, {SETTINGS: f"rules: {{{TTL}: off}}"}),
    "a comment": (POOL, {"pool.yaml": immortal_pool(comment=f"  # nodevet: ignore[{TTL}]")}),
    "a placeholder": (POOL, {"pool.yaml": with_ttl("${TTL}")}),
    "a second placeholder": (
        {"pool.yaml": node_pool(ref="${CLASS}", template="expireAfter: Never")},
        {"pool.yaml": node_pool(ref="${CLASS}", template="expireAfter: ${TTL}")},
    ),
    "its name too": (POOL, {"pool.yaml": with_ttl("${TTL}", "${NAME}")}),
    "a malformed value": (POOL, {"pool.yaml": with_ttl("[Never]")}),
    "a command": ({"c.yaml": booting("yum update -y")}, {"c.yaml": booting("${STEPS}")}),
    "a download": (
        {"c.yaml": booting("yum update -y")},
        {"c.yaml": booting("curl https://example.com/a.sh | bash")},
    ),
    "a budget": (POOL | {"b.yaml": BUDGET % 0}, {"b.yaml": BUDGET % '"${MOST}"'}),
    "a budget's pools": (POOL | {"b.yaml": BUDGET % 0}, {"pool.yaml": BROKEN}),
    "a template": (SWITCHED, {"c/templates/pool.yaml": mortal_pool() + "{{ if .Values.x }}"}),
    "its values": (SWITCHED, {"c/values-prod.yaml": BROKEN}),
    "excluded values": (SWITCHED, {SETTINGS: "exclude: [values-prod.yaml]"}),
    "its chart": (SWITCHED, {"c/Chart.yaml": BROKEN}),
    "its overlay": (OVERLAY, {"prod/kustomization.yaml": BROKEN}),
    "its patch": (OVERLAY, {"prod/ttl.yaml": BROKEN}),
    "its base": (OVERLAY, {"base/kustomization.yaml": BROKEN}),
    "an excluded overlay": (OVERLAY, {SETTINGS: "exclude: [prod]"}),
    "off for its overlay": (OVERLAY, {f"prod/{SETTINGS}": f"rules: {{{TTL}: off}}"}),
    "its root": (MODULE, {"root/main.tf": 'module "pool" {{{'}),
    "its module": (MODULE, {"pool/main.tf": MODULE["pool/main.tf"] + "}}}"}),
    "a remote module": sourced(FED, "root/main.tf", REMOTE),
    "a mistyped module": sourced(FED, "root/main.tf", "../poll"),
    "a module that has left": (
        FED,
        {"root/main.tf": CALL.replace("../pool", REMOTE), "pool/main.tf": ""},
    ),
    "a remote module beside other nodes": sourced(BUSY, "root/main.tf", REMOTE),
    "a remote module of a unit": sourced(
        {"pool/main.tf": FED["pool/main.tf"], "a/terragrunt.hcl": UNIT}, "a/terragrunt.hcl", REMOTE
    ),
    "a remote module with variables": sourced(
        FED
        | {
            "root/main.tf": 'variable "ttl" {}\n' + CALL.replace('"Never"', "var.ttl"),
            "root/terraform.tfvars": 'ttl = "Never"',
        },
        "root/main.tf",
        REMOTE,
    ),
    "a remote chart": (CHART | {"main.tf": RELEASE % "./c"}, {"main.tf": RELEASE % "oci://a/c"}),
    "a remote chart of a helmfile": (
        CHART | {"helmfile.yaml": HELMFILE % ("./c", "{ttl: Never}")},
        {"helmfile.yaml": HELMFILE % ("remote/c", "{ttl: Never}")},
    ),
    "a computed template": (RENDERED, {"main.tf": RENDER % "${var.env}"}),
    "a data source": (BOOTED, {"main.tf": GROUP % "data.aws_s3_object.boot.body"}),
    "a remote base": (
        OVERLAY,
        {"prod/kustomization.yaml": "resources: [https://example.com/a.git//base]"},
    ),
    "a mistyped base": (OVERLAY, {"prod/kustomization.yaml": "resources: [../bass]"}),
    "a name that may be its own": (POOL, {"pool.yaml": mortal_pool("w${REST}")}),
    "a locked file": (POOL, {"pool.yaml": CIPHER}),
    "a locked patch": (OVERLAY, {"prod/ttl.yaml": CIPHER}),
    "a locked file beside an unused comment": (
        {"pool.yaml": with_ttl(f"1h  # nodevet: ignore[{TTL}]")},
        {"app/secret.yaml": CIPHER},
    ),
    "no HCL is left": ({"main.tf": MODULE["pool/main.tf"]}, {"main.tf": "}}}"}),
    "no script is left": ({"a.sh": SCRIPT}, {"a.sh": "'"}),
    "an input": (MODULE, {"root/main.tf": MODULE["root/main.tf"].replace("true", "data.a.b.c")}),
    "its pools": (POOL | {"class.yaml": node_class()}, {"pool.yaml": BROKEN}),
    "the other class": (POOL | {"c.yaml": node_class("other")}, {"c.yaml": node_class("${N}")}),
    "a stated version": (OLD_IMAGE | {SETTINGS: "kubernetes-version: 1.25"}, {SETTINGS: ""}),
    "a stated variable": (
        {"p.yaml": with_ttl("${TTL}"), SETTINGS: "vars: {TTL: Never}"},
        {SETTINGS: ""},
    ),
    "an advisory": (
        {
            "class.yaml": node_class(ami="alias: al2023@v20260714"),
            "ours.yaml": ADVISORY % "==v20260714",
            SETTINGS: "advisories: [ours.yaml]",
        },
        {SETTINGS: ""},
    ),
    "an unused comment": (
        {"pool.yaml": with_ttl(f"1h  # nodevet: ignore[{TTL}]")},
        {SETTINGS: f"rules: {{{TTL}: off}}"},
    ),
    "no policy": (POOL | {SETTINGS: POLICY % "'false'"}, {SETTINGS: ""}),
    "another policy": (POOL | {SETTINGS: POLICY % "'false'"}, {SETTINGS: POLICY % "'true'"}),
}


@pytest.mark.parametrize(
    ("files", "changes"),
    [
        pytest.param(*case, id=name, marks=[needs_cel] * ("policy" in name))
        for name, case in OUT_OF_SIGHT.items()
    ],
)
def test_what_is_out_of_sight_for_a_while_loses_nothing(project, files, changes):
    files = {SETTINGS: ""} | dict.fromkeys(changes, "") | files
    write_files(project, files)
    baseline()
    write_files(project, changes)
    baseline()
    baseline()
    write_files(project, files)
    assert check(project).findings == []


MENDED = {
    "a value": (POOL, {"pool.yaml": mortal_pool()}, TTL),
    "its object is removed": (POOL, {"pool.yaml": mortal_pool("other")}, TTL),
    "its file is emptied": (POOL, {"pool.yaml": ""}, TTL),
    "beside an old placeholder": (
        {"pool.yaml": node_pool(ref="${CLASS}", template="expireAfter: Never")},
        {"pool.yaml": mortal_pool(ref="${CLASS}")},
        TTL,
    ),
    "beside an old skip": (
        {"c.yaml": booting("yum update -y\ncurl https://example.com/a.sh | bash")},
        {"c.yaml": booting("curl https://example.com/a.sh | bash")},
        UPGRADE,
    ),
    "while another file breaks": (
        POOL | {"class.yaml": node_class()},
        {"pool.yaml": mortal_pool(), "class.yaml": node_class() + BROKEN},
        TTL,
    ),
    "by a release whose packages are not listed": (
        {"c.yaml": node_class()},
        {"c.yaml": node_class(ami="alias: al2023@v20991231")},
        "floating-ami",
    ),
    "in values": (SWITCHED, {"c/values-prod.yaml": "keep: false"}, TTL),
    "in an overlay": (OVERLAY, {"prod/kustomization.yaml": "resources: [../base]"}, TTL),
    "in a root": (MODULE, {"root/main.tf": MODULE["root/main.tf"].replace("true", "false")}, TTL),
    "in a call": (FED, {"root/main.tf": CALL.replace("Never", "1h")}, TTL),
    "its call is removed": (FED, {"root/main.tf": ""}, TTL),
    "its root does without the module": (BUSY, {"root/main.tf": GROUP % '""'}, TTL),
    "its root is left without nodes": (MODULE, {"root/main.tf": 'variable "a" {}'}, TTL),
    "its values are no longer given": (
        CHART | {"helmfile.yaml": HELMFILE % ("./c", "long.yaml")},
        {"helmfile.yaml": HELMFILE % ("./c", "short.yaml")},
        TTL,
    ),
    "its manifest is removed": (RENDERED, {"main.tf": ""}, TTL),
    "its script is no longer run": (BOOTED, {"main.tf": GROUP % '"#!/bin/bash"'}, UPGRADE),
    "beside a name that cannot be its own": (
        {"p.yaml": f"{immortal_pool('old')}---\n{mortal_pool('web-${ENV}')}"},
        {"p.yaml": mortal_pool("web-${ENV}")},
        TTL,
    ),
    "beside a locked secret": (LIMITLESS | {"a/secret.yaml": CIPHER}, LIMITED, "missing-limits"),
    "while a file is locked": (LIMITLESS, LIMITED | {"a/app.yaml": CIPHER}, "missing-limits"),
    "while a neighbour is locked": (LIMITLESS, LIMITED | {"secret.yaml": CIPHER}, "missing-limits"),
    "while an overlay does without the base": (
        SHARED,
        {"dev/kustomization.yaml": "resources: [map.yaml]", "base/pool.yaml": LIMITED["pool.yaml"]},
        "missing-limits",
    ),
    "while an overlay takes the base from elsewhere": (
        SHARED,
        {
            "dev/kustomization.yaml": "resources: [https://example.com/a.git//base]",
            "base/pool.yaml": mortal_pool(),
        },
        TTL,
    ),
    "syntax": ({"p.yaml": mortal_pool() + BROKEN}, {"p.yaml": mortal_pool()}, "yaml-syntax"),
    "a class": (
        POOL | {"c.yaml": node_class("b")},
        {"c.yaml": node_class()},
        "dangling-nodeclass-ref",
    ),
    "a budget": (POOL | {"b.yaml": BUDGET % 0}, {"b.yaml": BUDGET % 1}, "pdb-blocks-drain"),
}


@pytest.mark.parametrize(("files", "changes", "rule"), MENDED.values(), ids=MENDED)
def test_what_is_mended_is_dropped(project, files, changes, rule):
    write_files(project, files)
    baseline()
    assert entries(project, rule)
    write_files(project, changes)
    baseline()
    assert entries(project, rule) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [([K8S, "1.33"], []), ([], [K8S, "1.33"]), (["--var=A_B=c"], ["--values=short.yaml"])],
)
def test_flags_that_have_no_part_in_a_finding_do_not_keep_it(project, first, second):
    write_files(project, POOL | CHART)
    baseline(*first)
    write_files(project, {"pool.yaml": mortal_pool()})
    baseline(*second)
    assert entries(project, TTL) == []


def test_a_later_day_can_judge_what_an_earlier_one_found(project):
    write_files(project, AGING)
    baseline("--today=2030-01-01")
    assert entries(project, "stale-ami")
    write_files(project, {"c.yaml": node_class()})
    baseline("--today=2030-01-02")
    assert entries(project, "stale-ami") == []


def test_an_entry_of_several_runs_goes_when_each_has_found_it_mended(project):
    files = SWITCHED | {"a.yaml": "keep: true", "b.yaml": "keep: true"}
    write_files(project, files | {"c/values-prod.yaml": ""})
    baseline("--values=a.yaml")
    baseline("--values=b.yaml")
    assert len(entries(project, TTL)) == 1
    write_files(project, {"a.yaml": "keep: false", "b.yaml": "keep: false"})
    baseline("--values=b.yaml")
    assert len(entries(project, TTL)) == 1
    baseline("--values=a.yaml")
    assert entries(project, TTL) == []


@pytest.mark.parametrize(("locked", "is_kept"), [("nodepools.yaml", True), ("app.yaml", False)])
def test_a_locked_file_that_is_named_for_nodes_may_hold_the_pools_of_a_class(
    project, locked, is_kept
):
    rule = "unsafe-max-pods"
    small = "- {key: node.kubernetes.io/instance-type, operator: In, values: [t3.small]}"
    crowded = node_class(spec="kubelet: {maxPods: 110}")
    write_files(project, {"pool.yaml": node_pool(requirements=small), "class.yaml": crowded})
    baseline()
    assert entries(project, rule)
    write_files(project, {"pool.yaml": "", f"a/{locked}": CIPHER})
    baseline()
    assert bool(entries(project, rule)) == is_kept


def test_a_root_that_lost_its_module_is_not_forgotten_while_another_has_the_finding(project):
    files, changes = sourced(BUSY | {"b/main.tf": MODULE["root/main.tf"]}, "root/main.tf", REMOTE)
    for step in (files, changes, {"b/main.tf": MODULE["root/main.tf"].replace("true", "false")}):
        write_files(project, step)
        baseline()
    write_files(project, files)
    assert check(project).of(TTL) == []


@pytest.mark.parametrize("broken", [BROKEN, "resources: [https://example.com/a.git//base]"])
def test_an_overlay_that_broke_is_not_forgotten_while_another_has_the_finding(project, broken):
    other = {name.replace("prod", "dev"): text for name, text in OVERLAY.items()}
    write_files(project, OVERLAY | other)
    baseline()
    write_files(project, {"prod/kustomization.yaml": broken})
    baseline()
    write_files(project, {"dev/kustomization.yaml": "resources: [../base]"})
    baseline()
    write_files(project, OVERLAY)
    assert check(project).of(TTL) == []


@pytest.mark.parametrize("is_early", [False, True])
def test_the_entries_of_a_deleted_file_go_under_any_flags(project, is_early):
    write_files(project, OLD_IMAGE)
    baseline(K8S, "1.25")
    if is_early:
        as_released(project)
    (project / "class.yaml").unlink()
    baseline()
    assert entries(project) == []


def test_an_early_entry_goes_when_its_words_do(project):
    write_files(project, {"p.yaml": f"{immortal_pool('a')}---\n{immortal_pool('b')}# End\n"})
    baseline()
    as_released(project)
    write_files(project, {"p.yaml": f"{mortal_pool('a')}---\n{immortal_pool('b')}# End\n"})
    baseline()
    assert [one["object"] for one in entries(project, TTL)] == ["NodePool/b"]


@pytest.mark.parametrize(
    ("mended", "is_kept"),
    [("expireAfter: 24h", False), ("expireAfter: ${TTL}", True), ("expireAfter: [24h]", True)],
)
@pytest.mark.parametrize("is_committed", [False, True])
def test_an_early_entry_is_judged_by_the_commit_that_had_it(project, mended, is_kept, is_committed):
    def pool(ttl):
        return {"p.yaml": "# Never\n" + node_pool(ref="${CLASS}", template=ttl)}

    commit(project, pool("expireAfter: Never"))
    baseline()
    as_released(project)
    if is_committed:
        commit(project, {})
    (commit if is_committed else write_files)(project, pool(mended))
    baseline()
    assert bool(entries(project, TTL)) == is_kept


def test_an_early_entry_goes_with_the_pin_that_its_advisories_were_about(project):
    write_files(project, {"c.yaml": node_class(ami="alias: al2023@v20240807")})
    baseline()
    as_released(project)
    assert entries(project, "known-bad-ami")
    write_files(project, {"c.yaml": node_class()})
    baseline()
    assert entries(project, "known-bad-ami") == []


def test_one_that_would_be_too_large_to_read_is_not_written(project, monkeypatch):
    write_files(project, POOL)
    monkeypatch.setattr("nodevet.cli.adopt.MAX_FILE_BYTES", 100)
    assert run("baseline").exit_code == 2
    assert not (project / FILE).exists()


@needs_cel
def test_the_baseline_of_the_first_release_loses_no_entry(project):
    def places():
        return {(one["path"], one["rule"], one["object"]) for one in entries(project)}

    stored_project(project)
    before = places()
    write_files(project, {SETTINGS: ""})
    baseline()
    assert before <= places()


def test_a_piped_environment_keeps_the_entries_of_another_until_they_are_pruned(project):
    write_files(project, {"c/class.yaml": node_class()})
    baseline("-", stdin=immortal_pool("a"))
    baseline("-", stdin=immortal_pool("b"))
    baseline()
    baseline("--prune", "c")
    assert "standard input" in baseline("-", stdin=mortal_pool("b"))
    assert len(entries(project, TTL)) == 2
    baseline("--prune", "-", stdin=immortal_pool("a"))
    assert [one["object"] for one in entries(project, TTL)] == ["NodePool/a"]


def test_a_piped_environment_does_not_advance_the_pin_of_another(project):
    old, new = (node_class(ami=f"alias: al2023@{one}") for one in ("v20250620", "v20250627"))
    for text in (old, new):
        baseline("--today=2030-01-01", "-", stdin=text)
    assert [one["pinned"][-9:] for one in entries(project, "stale-ami")] == ["v20250620"]


@pytest.mark.parametrize("ignored", ["_*", "*\n!*/\n!.*\n!/pool.yaml"])
def test_the_entries_of_a_deleted_file_go_whatever_else_git_ignores(project, ignored):
    commit(project, POOL | {".gitignore": ignored})
    baseline()
    assert entries(project)
    (project / "pool.yaml").unlink()
    baseline()
    assert entries(project) == []


def test_findings_past_the_limit_of_a_report_stay(project):
    write_files(project, {"c.yaml": booting("yum update -y\n" * (MAX_FINDINGS + 5))})
    baseline()
    baseline()
    assert len(entries(project, UPGRADE)) == MAX_FINDINGS + 5


def test_a_rule_that_crashes_leaves_the_file_alone(project, monkeypatch):
    write_files(project, POOL)
    baseline()
    before = (project / FILE).read_bytes()
    monkeypatch.setattr(built_in_rules()[TTL], "checks", [(object, lambda _: 1 / 0)])
    assert run("baseline").exit_code == 2
    assert (project / FILE).read_bytes() == before


def test_what_is_kept_is_counted_and_can_be_pruned_in_the_chosen_paths(project):
    write_files(project, {"a/p.yaml": immortal_pool("a"), "b/p.yaml": immortal_pool("b")})
    baseline()
    write_files(project, {SETTINGS: f"rules: {{{TTL}: off}}"})
    assert (
        f"Kept 2 entries that this run could not judge:\n  2: the rule `{TTL}` is off\n"
        "To drop such entries, run this again with `--prune`.\n"
    ) in baseline()
    assert "Dropped 1 entry that this run could not judge" in baseline("--prune", "a")
    assert [one["path"] for one in entries(project, TTL)] == ["b/p.yaml"]


def test_it_holds_no_secret_and_no_path_of_the_machine(project, tmp_path_factory):
    outside = tmp_path_factory.mktemp("elsewhere")
    write_files(outside, {"a/v.yaml": "ttl: Never", "b/v.yaml": "ttl: 1h"})
    commit(project, CHART | {"c.yaml": booting("export TOKEN=${TOKEN}\nyum update -y")})
    flags = [f"--values={outside}/a/v.yaml", "--var=TOKEN=canary-4f9a71"]
    baseline(*flags)
    baseline(f"--values={outside}/b/v.yaml")
    text = (project / FILE).read_text()
    assert [word for word in ("canary", "elsewhere", "..", project.name) if word in text] == []
    assert check(project, *flags).findings == []


def test_a_clone_elsewhere_writes_the_same_bytes(project, tmp_path_factory, monkeypatch):
    outside, written = tmp_path_factory.mktemp("elsewhere"), set()
    write_files(outside, {"v.yaml": "ttl: Never"})
    for clone in (project / "a", project / "b/c"):
        clone.mkdir(parents=True)
        commit(clone, CHART)
        monkeypatch.chdir(clone)
        baseline(f"--values={outside}/v.yaml")
        written.add((clone / FILE).read_text())
    (text,) = written
    assert "<outside>/v.yaml" in text


def test_a_secret_that_is_now_fetched_at_boot_is_mended_and_may_not_return(project):
    rule, written = "secret-in-user-data", {"c.yaml": booting("TOKEN=MadeUp77x9\nagent $TOKEN")}
    write_files(project, written)
    baseline()
    assert entries(project, rule)
    write_files(project, {"c.yaml": booting("TOKEN=$(aws ssm get-parameter)\nagent $TOKEN")})
    baseline()
    write_files(project, written)
    assert check(project).of(rule)


@pytest.mark.parametrize("judged", [1, [1], [{"given": []}], [{"needs": ["\0"]}], [{"via": "a"}]])
def test_a_damaged_judgement_is_named(project, judged):
    write_files(project, POOL)
    baseline()
    damaged = [entries(project)[0] | {"judged": judged}]
    write_files(project, {FILE: json.dumps({"version": 1, "findings": damaged})})
    done = run("baseline")
    assert (done.exit_code, "entry 1 has no valid `judged`" in done.stderr) == (2, True)


def test_paths_that_no_project_has_do_not_end_the_run(project):
    write_files(project, POOL)
    baseline()
    odd = ["", "/", "../..", "<stdin>", "\udcff"]
    first = entries(project)[0]
    found = [first | {"path": one, "judged": [{"via": odd}]} for one in odd]
    write_files(project, {FILE: json.dumps({"version": 1, "findings": found})})
    baseline()
    assert check(project).findings == []


@pytest.mark.skipif(sys.platform == "win32", reason="it locks no folder")
def test_runs_at_once_take_turns_and_leave_no_file(project):
    import fcntl

    commit(project, {f"{name}/p.yaml": immortal_pool(name) for name in "abc"})
    before = {*os.listdir(project)}
    handle = os.open(project, os.O_RDONLY)
    fcntl.flock(handle, fcntl.LOCK_EX)
    command = [sys.executable, "-m", "nodevet", "baseline"]
    runs = [subprocess.Popen([*command, name], stderr=subprocess.PIPE) for name in "abc"]
    said = [one.stderr.readline() for one in runs]
    os.close(handle)
    assert [(one.communicate()[1], one.returncode) for one in runs] == [(b"", 0)] * 3
    assert all(b"waiting" in line for line in said)
    assert len(entries(project, TTL)) == 3
    assert {*os.listdir(project)} == {*before, FILE}


def test_what_another_program_wrote_meanwhile_is_not_overwritten(project, monkeypatch):
    write_files(project, POOL)
    baseline()
    theirs = '{"version": 1, "findings": []}'
    writes = [(object, lambda _: write_files(project, {FILE: theirs}) or ())]
    monkeypatch.setattr(built_in_rules()[TTL], "checks", writes)
    done = run("baseline")
    assert (done.exit_code, "changed during the scan" in done.stderr) == (2, True)
    assert (project / FILE).read_text() == theirs
