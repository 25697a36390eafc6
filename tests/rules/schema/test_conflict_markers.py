import pytest

from tests.support.gitops import flux, helm_release
from tests.support.manifests import node_pool
from tests.support.repositories import commit, git
from tests.support.running import run
from tests.support.samples import TTL, immortal_pool, mortal_pool
from tools.compare_pruning import differences
from tools.fuzz.projects import SEEDS, read_project

RULE = "conflict-markers"
PROJECTS = {
    one.stem: read_project(one) for one in sorted(SEEDS.iterdir()) if one.stem != "settings"
}
BOOT = "#!/bin/bash\n{}/etc/eks/bootstrap.sh shop\n"
OTHER = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n"
CHART = "apiVersion: v2\nname: nodes\nversion: 1.0.0\n"


def conflict(ours, theirs=None):
    return f"<<<<<<< HEAD\n{ours}=======\n{ours if theirs is None else theirs}>>>>>>> topic\n"


def errors(report):
    return {(one["rule"], one["path"]) for one in report.findings if one["severity"] == "error"}


@pytest.mark.parametrize(
    ("kind", "path"), [(kind, path) for kind, files in PROJECTS.items() for path in files]
)
def test_each_file_of_a_node_is_reported_once_and_nothing_else_changes(lint, kind, path):
    before = lint(PROJECTS[kind])
    lines = PROJECTS[kind][path].splitlines(keepends=True)
    lines[len(lines) // 2] = conflict(lines[len(lines) // 2])
    after = lint({path: "".join(lines).encode()})
    assert after.places(RULE) == [(path, "<<<<<<< HEAD")]
    assert (errors(after) - {(RULE, path)}, after.skipped) == (errors(before), before.skipped)


BROKEN_BY_OTHERS = {
    "overlay": {
        "kustomization.yaml": "resources: [pool.yaml, it.yaml]",
        "pool.yaml": mortal_pool(),
    },
    "base": {
        "top/kustomization.yaml": "resources: [pool.yaml, ../base]",
        "top/pool.yaml": mortal_pool(),
        "base/kustomization.yaml": "resources: [../it.yaml]",
    },
    "flux": {"flux/nodes.yaml": flux("./"), "pool.yaml": mortal_pool()},
}


@pytest.mark.parametrize("files", BROKEN_BY_OTHERS.values(), ids=BROKEN_BY_OTHERS)
def test_any_resource_of_an_overlay_of_nodes_counts_however_it_is_scanned(lint, project, files):
    git(project, "init", "--quiet")
    commit(project, files | {"it.yaml": OTHER})
    report = lint({"it.yaml": conflict(OTHER)}, "--since", "HEAD")
    assert errors(report) == {(RULE, "it.yaml")}
    assert list(differences(project)) == []


def test_the_values_of_a_release_count_however_they_are_scanned(lint, project):
    git(project, "init", "--quiet")
    source = "sourceRef: {kind: GitRepository, name: flux-system}"
    spec = f"chart: {{spec: {{chart: ./chart, valuesFiles: [env/it.yaml], {source}}}}}"
    files = {"chart/Chart.yaml": CHART, "chart/templates/pool.yaml": mortal_pool()}
    files |= {"release.yaml": helm_release(spec, "nodes"), "env/it.yaml": conflict("a: 1\n")}
    assert errors(lint(files)) == {(RULE, "env/it.yaml")}
    assert list(differences(project)) == []


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("pool.yaml", conflict("", mortal_pool())),
        ("main.tf", conflict("", 'resource "aws_eks_node_group" "a" {}\n')),
        ("pool.yaml", mortal_pool() + ">>>>>>> 1a2b3c4 (Raise the limit)\n"),
        ("pools.py", f'POOL = """\n{conflict(mortal_pool())}"""\n'),
        ("pool.yaml", "<<<<<<< HEAD\n" + mortal_pool()),
        ("boot.sh", BOOT.format(conflict("a\n||||||| base\nb\n", "c\n") + conflict("d\n"))),
        ("boot.sh", BOOT.format(f"cat <<E\n{conflict('a')}E\n".replace("a=", "a\n="))),
        ("boot.sh", BOOT.format(conflict("a\n")).replace("\n", "\r\n")),
    ],
)
def test_other_shapes_are_reported_once(lint, path, content):
    report = lint({path: content.encode()})
    assert (len(report.of(RULE)), errors(report), report.skipped) == (1, {(RULE, path)}, [])


@pytest.mark.parametrize(
    "files",
    [
        {"boot.sh": BOOT.format("cat <<E\nBooting\n=======\nE\n")},
        {"boot.sh": BOOT.format("cat <<E\n<<<<<<< the start\n>>>>>>> done <<<<<<<\nE\n")},
        {"boot.sh": BOOT.format("# <<<<<<< HEAD\n# =======\n# >>>>>>> topic\n")},
        {"pool.yaml": mortal_pool(), "other.yaml": conflict(OTHER), "a.sh": conflict("ls\n")},
        {"README.md": conflict(mortal_pool())},
        {"pool.yaml": conflict(mortal_pool()), ".nodevet.yaml": "exclude: [pool.yaml]"},
        {"pool.yaml": mortal_pool(), "s3/main.tf": conflict('resource "aws_s3_bucket" "a" {}\n')},
    ],
)
def test_banners_and_the_files_of_other_things_are_left_alone(lint, files):
    assert lint(files).of(RULE) == []


def test_a_generator_of_nodes_counts_however_it_is_scanned(lint, project):
    git(project, "init", "--quiet")
    commit(project, {"pools.py": f'POOL = """\n{mortal_pool()}"""\n'})
    report = lint({"pools.py": f'POOL = """\n{conflict(mortal_pool())}"""\n'}, "--since", "HEAD")
    assert errors(report) == {(RULE, "pools.py")}
    assert list(differences(project)) == []


def test_any_file_of_a_terraform_root_counts_however_it_is_scanned(lint, project):
    git(project, "init", "--quiet")
    main = 'resource "aws_eks_node_group" "a" {}\nmodule "m" { source = "../logs" }\n'
    unmerged = conflict('resource "aws_s3_bucket" "a" {}\n')
    report = lint({"eks/main.tf": main, "eks/s3.tf": unmerged, "logs/main.tf": unmerged})
    assert errors(report) == {(RULE, "eks/s3.tf"), (RULE, "logs/main.tf")}
    assert list(differences(project)) == []


def test_the_first_side_is_checked_and_not_fixed(lint, project):
    content = immortal_pool() + conflict("  weight: 1\n")
    assert lint({"pool.yaml": content}).underlined(TTL) == ["Never"]
    run("check", "--fix", "--unsafe-fixes")
    assert (project / "pool.yaml").read_text() == content


@pytest.mark.parametrize(
    ("name", "errors"), [("a.yaml", 1), ("a.yaml.orig", 0), ("a_BACKUP_17.yaml", 0)]
)
def test_the_copy_that_a_merge_tool_leaves_may_hold_markers(lint, name, errors):
    files = {name: f"<<<<<<< HEAD\n{node_pool()}\n=======\n{node_pool('b')}\n>>>>>>> main\n"}
    assert len(lint(files).of("conflict-markers")) == errors
