import pytest

from tests.support.expanding import expanded, reasons
from tests.support.manifests import node_class, node_pool

CLASS = node_class()
APPLY = "kubectl apply -f -"


def script(body):
    return {"deploy.sh": f"#!/bin/bash\n{body}\n"}


@pytest.mark.parametrize(
    "body",
    [
        f"{APPLY} <<EOF\n{CLASS}EOF",
        f"cat <<'EOF' | envsubst | sudo kubectl --context x create --filename=-\n{CLASS}EOF",
        f'cat <<EOF | sed "s/default/$NAME/" | $KUBECTL apply -f -\n{CLASS}EOF',
        f"cat > out/a.yaml <<EOF\n{CLASS}EOF\ncd out\nkubectl apply -f ./a.yaml",
        f"cat > out/a.yaml <<EOF\n{CLASS}EOF\nkubectl apply -f out/",
        f'f=$(mktemp)\ncat > "$f" <<EOF\n{CLASS}EOF\nkubectl apply -f "$f"\nrm "$f"',
        f'echo "\n{CLASS}" | {APPLY}',
        f'text=$(cat <<EOF\n{CLASS}EOF\n)\n{APPLY} <<< "$text"',
        f"never_called() {{\n{APPLY} <<EOF\n{CLASS}EOF\n}}",
        f"render() {{\ncat <<EOF\n{CLASS}EOF\n}}\nrender | {APPLY}\nrender | {APPLY}",
    ],
)
def test_the_ways_to_kubectl(lint, body):
    report = lint(script(body))
    assert report.underlined("floating-ami") == ["al2023@latest"]
    assert (report.summary["objects"], report.summary["errors"], report.skipped) == (1, 0, [])


@pytest.mark.parametrize(
    ("before", "opening", "found"),
    [
        ("V=latest", "EOF", 1),
        ("V=${1:-latest}", "EOF", 1),
        ("V=$(cat version)", "EOF", 0),
        ('V=""; source ./settings', "EOF", 0),
        ('V=latest; if [ -n "$1" ]; then V=v20250101; fi', "EOF", 0),
        ("export V=latest", "'EOF' | envsubst", 1),
        ("V=latest; export V", "'EOF' | envsubst '$V'", 1),
        ("export V=latest", "'EOF' | envsubst '$OTHER'", 0),
        ("export V=latest", "'EOF' | V=v20250101 envsubst", 0),
        ("V=latest", "'EOF' | envsubst", 0),
    ],
)
def test_only_known_variables_are_filled_in(lint, before, opening, found):
    manifest = node_class(ami="alias: al2023@${V}")
    report = lint(script(f"{before}\ncat <<{opening} | {APPLY}\n{manifest}EOF"))
    assert len(report.of("floating-ami")) == found
    assert (report.summary["objects"], report.summary["errors"]) == (1, 0)


def test_arms_that_append_are_not_mixed(lint):
    arms = 'if x; then echo "  weight: 1" >> p; else echo "  weight: 2" >> p; fi'
    report = lint(script(f"cat > p <<EOF\n{node_pool()}EOF\n{arms}\nkubectl apply -f p"))
    assert (report.summary["objects"], report.summary["errors"]) == (1, 0)


def test_arms_that_write_are_both_checked(lint):
    write = f"cat > p <<EOF\n{CLASS}EOF\n"
    report = lint(script(f"if x; then\n{write}else\n{write}fi\nkubectl apply -f p"))
    assert len(report.of("floating-ami")) == 2


@pytest.mark.parametrize(
    ("sink", "listed"), [("> a.yaml", 1), (f"| yq . | {APPLY}", 1), ("| kubectl delete -f -", 0)]
)
def test_what_is_not_applied_is_not_checked(lint, sink, listed):
    report = lint(script(f"cat <<EOF {sink}\n{CLASS}EOF"))
    assert report.findings == []
    assert [one["reason"][:7] for one in report.skipped] == ["line 3:"] * listed


@pytest.mark.parametrize(
    ("line", "errors", "skipped"),
    [("a: [b", 1, 0), ("a: [$B", 1, 0), ("a: $B\n  c: d", 0, 1), ("a: b\n  c: $D", 1, 0)],
)
def test_faults_are_errors_unless_a_variable_may_be_the_cause(lint, line, errors, skipped):
    report = lint(script(f"{APPLY} <<EOF\n{CLASS}{line}\nEOF"))
    assert (len(report.of("yaml-syntax")), len(report.skipped)) == (errors, skipped)


def test_a_script_without_a_suffix_is_not_read_as_yaml(lint):
    report = lint({"deploy.tpl": f"#!/bin/sh\n{APPLY} <<EOF\n{CLASS}EOF\n"})
    assert (report.summary["objects"], report.summary["errors"]) == (1, 0)


CLUSTER = """eksctl create cluster -f - <<EOF
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: $NAME, version: "1.31"}
nodeGroups: [{name: a, preBootstrapCommands: [yum update -y]}]
EOF
"""


def test_a_cluster_config_is_read(lint):
    assert lint(script(CLUSTER)).underlined("unpinned-package-upgrade") == ["yum update -y"]


def test_versions_come_from_the_same_script(tmp_path):
    helm = 'V=1.2.1\nhelm upgrade -i k oci://public.ecr.aws/karpenter/karpenter --version "$V"'
    expansion = expanded(tmp_path, script(f"{CLUSTER}{helm}\n{APPLY} <<EOF\n{CLASS}EOF"))
    (versions,) = [bundle.versions for bundle in expansion.deployments if bundle.documents]
    assert list(map(str, versions)) == ["1.31", "1.2.1"]


def test_a_script_past_a_limit_is_listed(tmp_path):
    body = "{ " * 200 + ":" + "; }" * 200 + f"\n{APPLY} <<EOF\n{CLASS}EOF"
    assert "(the limit)" in reasons(expanded(tmp_path, script(body)))[0]
