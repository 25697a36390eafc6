"""What may be set out of sight gives no error, and what is in sight is still checked."""

import pytest

from tests.support.gitops import application, config_map, flux, helm_release, ttl_patch
from tests.support.manifests import node_class, node_pool

LISTED = {"base/kustomization.yaml": "resources: [n.yaml]"}
LOCAL = "chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: x}}}"
UNSEEN = "valuesFrom: [{kind: ConfigMap, name: v}]"
FROM = "postBuild: {substituteFrom: [{kind: ConfigMap, name: v}]}"


def chart(template, values="{}"):
    return {
        "chart/Chart.yaml": "name: nodes\nversion: 1.0.0\n",
        "chart/values.yaml": values,
        "chart/templates/a.yaml": template,
    }


@pytest.mark.parametrize(
    ("ttl", "user", "severity"),
    [
        (".Values.ttl", helm_release(LOCAL), "error"),
        (".Values.ttl", helm_release(f"{LOCAL}, {UNSEEN}"), "note"),
        ('.Values.no | default "soon"', helm_release(f"{LOCAL}, {UNSEEN}"), "note"),
        (".Values.ttl", helm_release(f"{LOCAL}, {UNSEEN}, values: {{ttl: late}}"), "error"),
        (".Values.ttl", application("path: chart, plugin: {name: vault}"), "note"),
    ],
)
def test_a_default_of_a_chart(lint, ttl, user, severity):
    files = chart(node_pool(template=f"expireAfter: {{{{ {ttl} }}}}"), "ttl: soon")
    finding = lint(files | {"user.yaml": user}).one("schema-violation")
    assert finding["severity"] == severity
    assert ("out of sight" in finding["message"]) == (severity == "note")


@pytest.mark.parametrize(
    ("user", "severity"),
    [
        ("", "note"),
        (flux("base", FROM), "note"),
        (flux("base", FROM) + config_map("v", "A: b"), "error"),
    ],
)
def test_a_default_of_a_variable(lint, user, severity):
    pool = node_pool(template="expireAfter: ${TTL:=soon}", spec="weight: heavy")
    report = lint(LISTED | {"base/n.yaml": pool, "c/user.yaml": user})
    assert report.severities("schema-violation") == [severity, "error"]


def test_the_remedy_for_a_number_that_flux_unquotes_works(lint):
    pool = node_pool(spec='disruption: {consolidateAfter: 1m, budgets: [{nodes: "${MOST}"}]}')

    def with_value(value):
        user = flux("base", f"postBuild: {{substitute: {{MOST: {value}}}}}")
        return lint(LISTED | {"base/n.yaml": pool, "c/user.yaml": user})

    remedy = with_value('"2"').one("schema-violation")["help"]
    assert not with_value(remedy.split("`")[1]).of("schema-violation")


def test_a_patch_on_an_unseen_path_is_checked_and_listed(lint):
    report = lint({"user.yaml": flux("elsewhere", ttl_patch("Never"))})
    assert report.underlined("missing-node-ttl") == ["Never"]
    assert [one["reason"] for one in report.skipped] == [
        "line 5: the path `elsewhere` does not exist"
    ]


@pytest.mark.parametrize(
    ("url", "severities"), [("ssh://git@h/a/b.git", ["error"]), ("https://h/c/d", [])]
)
def test_a_path_in_another_repository(lint, url, severities):
    sources = "".join(
        f"---\nkind: GitRepository\nmetadata: {{name: {name}}}\nspec: {{url: '{one}'}}\n"
        for name, one in (("flux-system", "https://h/a/b"), ("other", url))
    )
    files = {
        "base/n.yaml": node_pool(),
        "c/a.yaml": flux("base", ttl_patch("30d"), source="other") + sources,
    }
    assert lint(LISTED | files).severities("schema-violation") == severities


def test_sops_hides_only_what_it_encrypts(lint):
    encrypted = node_class(spec="userData: ENC[AES256_GCM,data:a,type:str]") + "sops: {mac: a}\n"
    report = lint({"a.yaml": encrypted})
    assert report.of("floating-ami")
    assert not report.of("unknown-field") + report.of("bad-shebang")


def test_local_config_is_not_deployed(lint):
    pool = node_pool("web\n  annotations: {config.kubernetes.io/local-config: 'true'}")
    assert lint(LISTED | {"base/n.yaml": pool}).summary["objects"] == 0


@pytest.mark.parametrize(("role", "count"), [("${ROLE}", 0), ("node", 1)])
def test_a_class_that_envsubst_applies(lint, role, count):
    loose = node_class().replace("role: node", f"role: {role}")
    files = {"base/n.yaml": f"{node_pool()}---\n{node_class('gpu')}", "setup/c.yaml": loose}
    assert len(lint(LISTED | files).of("dangling-nodeclass-ref")) == count


def test_terraform_may_take_an_arm_that_fills_a_field(lint):
    arms = "".join(
        f'%{{ if var.os == "{x}" }}\n    - alias: {x}@latest\n%{{ endif }}\n'
        for x in ("al2", "al2023")
    )
    body = node_class(ami="X").replace("    - X\n", arms)
    main = f'variable "os" {{}}\nresource "kubectl_manifest" "n" {{\nyaml_body = <<E\n{body}E\n}}\n'
    report = lint({"main.tf": main})
    assert len(report.of("floating-ami")) == 2
    assert not report.of("schema-violation")


def test_a_shebang_that_waits_for_commands(lint):
    template = node_class(user_data="#!/bin/bash\n{{- range .Values.run }}\n{{ . }}\n{{- end }}")
    assert not lint(chart(template, "run: []")).of("user-data-wrong-format")


def test_a_template_that_the_only_release_leaves_off_is_still_checked(lint):
    files = chart(f"{{{{ if .Values.more }}}}\n{node_class()}{{{{ end }}}}\n")
    assert lint(files | {"user.yaml": helm_release(LOCAL)}).of("floating-ami")


def test_each_arm_of_a_template_that_is_off_gets_its_turn(lint):
    arms = node_class(), node_class(ami="alias: al2@latest")
    template = "{{ if .Values.more }}\n{{ if .Values.new }}\n%s{{ else }}\n%s{{ end }}{{ end }}"
    report = lint(chart(template % arms, "new: true"))
    assert report.underlined("floating-ami") == ["al2023@latest", "al2@latest"]
