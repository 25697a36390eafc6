import pytest

from tests.support.expanding import built, expanded, reasons, releases_of
from tests.support.gitops import (
    TTL,
    application,
    application_set,
    config_map,
    flux,
    karpenter,
    ttl_patch,
)
from tests.support.manifests import node_class, node_pool

NAME = ("metadata", "name")
POOL = {"nodes/pool.yaml": node_pool(template="expireAfter: ${ttl:=24h}")}
LISTED = {"nodes/kustomization.yaml": "resources: [pool.yaml]"}


def variables(pairs):
    return f"postBuild: {{substitute: {{{pairs}}}}}"


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("${a}", "Ab-b"),
        ("x${a}${n}", "xAb-b5"),
        ("${n}", 5),
        ("'${n}'", 5),
        ("${quote}${n}${quote}", "5"),
        ("${list}", ["x", "z"]),
        ("${a:=other}", "Ab-b"),
        ("${unset:=7}", 7),
        ("${empty:-${n}}", 5),
        ("${a:1:2}${a:3}", "b-b"),
        ("${a/b/c} ${a//b/c} ${a^^}", "Ac-b Ac-c AB-B"),
        ("${unset}", None),
        ("$a", None),
        ("$${a}", None),
    ],
)
def test_the_forms_of_a_variable(tmp_path, written, value):
    given = variables("a: Ab-b, n: '5', quote: '\"', list: '[x, z]', empty: ''").replace(
        " n:", " 'n':"
    )
    files = {
        "nodes/pool.yaml": node_pool(spec=f"weight: {written}"),
        "c/n.yaml": flux("./nodes", given),
    }
    assert built(expanded(tmp_path, files), "spec", "weight") == {"c:nodes": [value]}


def test_a_finding_stands_at_the_variable_in_each_cluster(lint):
    source = "postBuild: {substituteFrom: [{kind: Secret, name: s}, {kind: ConfigMap, name: v}]}"
    files = {f"{one}/nodes.yaml": flux("./nodes", source) for one in ("dev", "prod")}
    report = lint(POOL | files | {"dev/vars.yaml": config_map("v", "ttl: Never")})
    assert report.places("missing-node-ttl") == [("dev/vars.yaml", "Never")]
    assert report.one("missing-node-ttl")["message"].endswith("It affects `dev:nodes`.")


def test_an_object_can_opt_out(tmp_path):
    mark = "metadata:\n  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}\n"
    files = {
        "nodes/pool.yaml": POOL["nodes/pool.yaml"].replace("metadata:\n", mark),
        "c.yaml": flux("nodes", variables("ttl: 1h")),
    }
    assert built(expanded(tmp_path, files), *TTL) == {"nodes": [None]}


def test_flux_walks_folders_until_one_has_a_kustomization(tmp_path):
    files = {
        "nodes/deep/er/a.yaml": node_pool("a"),
        "nodes/own/kustomization.yaml": "resources: [b.yaml]\nnamePrefix: own-",
        "nodes/own/b.yaml": node_pool("b"),
        "nodes/own/unlisted.yaml": node_pool("c"),
        "c/n.yaml": flux("./nodes", "nameSuffix: -x"),
    }
    assert built(expanded(tmp_path, files), *NAME) == {
        "c:nodes": ["a-x", "own-b-x"],
        "nodes/own": ["c"],
    }


def test_flux_components_count_from_the_path(tmp_path):
    files = {
        "part/kustomization.yaml": f"kind: Component\n{ttl_patch('1h')}",
        "c/n.yaml": flux("./nodes", "components: [../part]"),
    }
    assert built(expanded(tmp_path, POOL | LISTED | files), *TTL) == {"c:nodes": ["1h"]}


def test_a_bootstrapped_cluster_patches_and_fills_what_it_applies(tmp_path):
    add_variables = "{op: add, path: /spec/postBuild, value: {substitute: {ttl: 2h}}}"
    patches = f"patches: [{{target: {{name: nodes}}, patch: '- {add_variables}'}}]"
    files = {
        "prod/flux-system/kustomization.yaml": "resources: [sync.yaml]",
        "prod/flux-system/sync.yaml": flux(
            "./prod", f"{patches}, {variables('dir: nodes')}", "top"
        ),
        "prod/nodes.yaml": flux("./${dir}"),
    }
    assert built(expanded(tmp_path, POOL | LISTED | files), *TTL) == {"prod:nodes": ["2h"]}


def test_kustomizations_that_apply_each_other_end(tmp_path):
    files = {"a/to.yaml": flux("./nodes"), "nodes/back.yaml": flux("./a", name="back")}
    assert list(built(expanded(tmp_path, POOL | files), *NAME).values()) == [["web"]]


def test_the_root_of_another_repository_is_not_this_one(tmp_path):
    expansion = expanded(tmp_path, POOL | {"c/n.yaml": flux("./", source="podinfo")})
    assert list(built(expansion, *NAME)) == ["nodes"]


def test_a_missing_path_is_skipped_if_it_bears_on_nodes(tmp_path):
    expansion = expanded(tmp_path, {"c.yaml": flux("./karpenter") + flux("./shop", name="shop")})
    assert reasons(expansion) == ["c.yaml: line 5: the path `./karpenter` does not exist"]


def test_a_version_holds_in_its_own_cluster_only(tmp_path):
    files = {
        "scaler/hr.yaml": karpenter("'${version}'"),
        "prod/all.yaml": flux("nodes") + flux("scaler", variables("version: 1.2.3"), "scaler"),
        "dev/all.yaml": flux("nodes"),
        "argo/app.yaml": application("path: nodes", "destination: {name: a}"),
        "argo/a.yaml": application(
            "chart: karpenter, targetRevision: 1.4.0", "destination: {name: a}"
        ),
        "argo/b.yaml": application(
            "chart: karpenter, targetRevision: 1.5.0", "destination: {name: b}"
        ),
    }
    bundles = expanded(tmp_path, POOL | files).deployments
    versions = {one.name: str(one.versions.karpenter) for one in bundles if one.documents}
    assert versions == {"prod:nodes": "1.2.3", "dev:nodes": "None", "argo:nodes": "1.4.0"}


@pytest.mark.parametrize(("folder", "count"), [("prod", 0), ("dev", 1)])
def test_a_class_may_come_from_another_part_of_the_cluster(lint, folder, count):
    files = {
        "nodes/gpu.yaml": node_class("gpu"),
        "classes/default.yaml": node_class(),
        "prod/nodes.yaml": flux("nodes"),
        f"{folder}/classes.yaml": flux("classes", name="classes"),
    }
    assert len(lint(POOL | files).of("dangling-nodeclass-ref")) == count


def test_argo_kustomize_options(tmp_path):
    app = application(f"path: nodes, kustomize: {{namePrefix: a-, {ttl_patch('1h')}}}")
    expansion = expanded(tmp_path, POOL | LISTED | {"apps/a.yaml": app})
    assert (built(expansion, *NAME), built(expansion, *TTL)) == (
        {"apps:nodes": ["a-web"]},
        {"apps:nodes": ["1h"]},
    )


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("", ["web"]),
        ("recurse: true", ["web", "a"]),
        ("recurse: true, exclude: '{pool.*,x}'", ["a"]),
    ],
)
def test_argo_directories(tmp_path, options, names):
    files = {
        "nodes/sub/a.yaml": node_pool("a"),
        "apps/a.yaml": application(f"path: nodes, directory: {{{options}}}"),
    }
    assert built(expanded(tmp_path, POOL | files), *NAME)["apps:nodes"] == names


@pytest.mark.parametrize(
    ("generator", "name", "path"),
    [
        ("{list: {elements: [{env: dev}, {env: prod}]}}", "{{env}}", "envs/{{ .env }}"),
        (
            "{git: {directories: [{path: envs/*}, {path: envs/old, exclude: true}]}}",
            "{{path.basename}}",
            "{{path}}",
        ),
        ("{git: {files: [{path: '**/site.json'}]}}", "{{.site.name}}", "{{.path.path}}"),
        (
            "{matrix: {generators: [{clusters: {}}, {git: {directories: [{path: '*/[dp]*'}]}}]}}",
            "{{index .path.segments 1}}",
            "{{path[0]}}/{{path[1]}}",
        ),
    ],
)
def test_application_sets(tmp_path, generator, name, path):
    files = {f"envs/{env}/pool.yaml": node_pool(env) for env in ("dev", "prod", "old")}
    files |= {
        f"envs/{env}/site.json": f'{{"site": {{"name": "{env}"}}}}' for env in ("dev", "prod")
    }
    files["apps/set.yaml"] = application_set(generator, name, f"path: '{path}'")
    expected = {"apps:dev": ["dev"], "apps:prod": ["prod"], "envs/old": ["old"]}
    assert built(expanded(tmp_path, files), *NAME) == expected


def test_an_application_set_makes_a_release_for_each_element(tmp_path):
    generator = "{list: {elements: [{env: dev, v: 1.8.2}, {env: prod, v: 1.7.0}]}}"
    files = {
        "set.yaml": application_set(
            generator, "{{env}}", "chart: karpenter, targetRevision: '{{v}}'"
        )
    }
    releases = releases_of(expanded(tmp_path, files))
    assert [(one.name, one.version.string) for one in releases] == [
        ("dev", "1.8.2"),
        ("prod", "1.7.0"),
    ]
