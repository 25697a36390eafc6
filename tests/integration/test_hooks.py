"""What the hooks refuse, when real Git runs them through real pre-commit and prek."""

import os
import shutil
from subprocess import CalledProcessError

import pytest

from tests.support.hooks import PROGRAMS, RUNNERS, Clone, configuration
from tests.support.integration import MENDED_CLASS, UPGRADING_CLASS
from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit, git
from tests.support.running import check, run
from tests.support.samples import TTL, UPGRADE, immortal_pool, mortal_pool

DANGLING, SCHEMA = "dangling-nodeclass-ref", "schema-violation"
SPARE_CLASS = MENDED_CLASS.replace("name: default", "name: spare")
TREE = {
    "app/pool.yaml": mortal_pool(),
    "app/class.yaml": MENDED_CLASS,
    "app/spare.yaml": SPARE_CLASS,
    "old/pool.yaml": immortal_pool("old").replace("name: default", "name: old"),
    "old/class.yaml": MENDED_CLASS.replace("name: default", "name: old"),
    "README.md": "Nodes\n",
    "LICENSE": "Free\n",
}
OLD = [("old/pool.yaml", TTL)]
BREAKAGE, BROKEN = {"app/class.yaml": UPGRADING_CLASS}, [("app/class.yaml", UPGRADE)]
DELETION, ORPHANED = {"app/class.yaml": None}, [("app/pool.yaml", DANGLING)]
OLD_EDITED = {"old/pool.yaml": f"# Ours\n{TREE['old/pool.yaml']}"}
NOTES = {"README.md": "More\n"}

on_posix = pytest.mark.skipif(os.name == "nt", reason="it makes symbolic links")


@pytest.fixture(scope="module", params=RUNNERS)
def origin(request, tmp_path_factory):
    if not shutil.which(request.param, path=PROGRAMS):
        pytest.skip(f"{request.param} is not installed")
    folder, home = tmp_path_factory.mktemp("origin"), tmp_path_factory.mktemp("home")
    commit(folder, TREE | configuration())
    stages = ("pre-commit", "pre-merge-commit", "pre-push")
    Clone(folder, request.param, home).run("install", *(f"--hook-type={one}" for one in stages))
    return folder, request.param, home


@pytest.fixture
def clone(origin, project):
    """It has one old finding, and the hook."""
    folder, runner, home = origin
    shutil.copytree(folder, project, dirs_exist_ok=True)
    return Clone(project, runner, home)


def failing(report):
    return sorted((a["path"], a["rule"]) for a in report.findings if a["severity"] != "note")


def pool_with_lifetime(name, lifetime):
    return node_pool(name, template=f"expireAfter: {lifetime}")


@pytest.mark.parametrize(
    ("change", "refused"),
    [
        pytest.param(NOTES | {"LICENSE": None, "app/spare.yaml": None}, [], id="harmless"),
        pytest.param(OLD_EDITED | BREAKAGE, BROKEN + OLD, id="staged files"),
        pytest.param(DELETION, ORPHANED, id="deletion"),
        pytest.param(DELETION | {"app/spare.yaml": None}, ORPHANED, id="only class"),
        pytest.param({"app/class.yaml": "# Moved\n"}, ORPHANED, id="class cut out"),
        pytest.param(DELETION | {"app/default.yaml": MENDED_CLASS}, [], id="rename"),
        pytest.param(DELETION | {"app/class.md": MENDED_CLASS}, ORPHANED, id="renamed away"),
    ],
)
def test_a_commit_answers_for_its_files_and_for_what_it_causes(clone, change, refused):
    assert clone.commit(change) == refused
    assert "no files to check" not in clone.log


def test_a_change_of_the_settings_answers_for_what_it_causes(clone):
    old_image = node_class(ami="alias: al2@v20251103")
    settings = 'fail-on: error\nkubernetes-version: "1.32"\n'
    clone.has({"app/class.yaml": old_image, ".nodevet.yaml": settings})
    refused = clone.commit({".nodevet.yaml": settings.replace("1.32", "1.33")})
    assert {path for path, _ in refused} == {"app/class.yaml"}


def test_a_file_that_only_chooses_a_value_answers_for_it(clone):
    choosing = {
        "tf/terraform.tfvars": 'tier = "short"\n',
        "chart/templates/_helpers.tpl": '{{ define "tier" }}short{{ end }}\n',
        "overlay/kustomization.yaml": "resources: [pool.yaml]\npatches: [{path: short.yaml}]\n",
    }
    chosen = '{{ if eq (include "tier" .) "long" }}30d{{ else }}24h{{ end }}'
    patch = "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: c}\nspec: "
    files = {
        "tf/main.tf": """
            variable "tier" { default = "short" }
            locals { lifetimes = { short = "24h", long = "30d" } }
            resource "kubectl_manifest" "pool" {
              yaml_body = templatefile("pool.tpl", { ttl = local.lifetimes[var.tier] })
            }
        """,
        "tf/pool.tpl": pool_with_lifetime("a", "${ttl}"),
        "chart/Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
        "chart/templates/pool.yaml": pool_with_lifetime("b", chosen),
        "overlay/pool.yaml": pool_with_lifetime("c", "30d"),
        "overlay/short.yaml": patch + "{template: {spec: {expireAfter: 24h}}}\n",
        "overlay/long.yaml": patch + "{weight: 1}\n",
    }
    clone.has(choosing | files)
    assert clone.commit({name: one.replace("short", "long") for name, one in choosing.items()}) == [
        ("chart/templates/pool.yaml", SCHEMA),
        ("overlay/pool.yaml", SCHEMA),
        ("tf/main.tf", SCHEMA),
    ]


def test_a_commit_message_is_not_checked(clone):
    clone.run("install", "--hook-type=commit-msg", "--hook-type=prepare-commit-msg")
    quoted = "--message=    yum update -y\n    /etc/eks/bootstrap.sh prod"
    assert (clone.commit(NOTES, quoted), clone.log.count("Passed")) == ([], 1)


def test_the_first_commit_answers_for_everything(clone):
    clone.git("checkout", "--orphan=first")
    assert clone.commit({}) == OLD


def test_an_amendment_answers_for_what_it_adds(clone):
    clone.has(OLD_EDITED)
    assert clone.commit(DELETION, "--amend") == ORPHANED


def test_a_commit_of_all_changes_needs_none_to_be_staged(clone):
    clone.write(DELETION)
    assert clone.hooked("commit", "--all", "--message=Change") == ORPHANED


def test_a_commit_of_named_files_is_judged_without_the_staged_ones(clone):
    clone.stage(DELETION | OLD_EDITED | {"app/default.yaml": MENDED_CLASS})
    assert clone.hooked("commit", "--message=Change", "app/class.yaml") == ORPHANED


def test_only_the_staged_part_of_a_file_counts(clone):
    clone.stage(BREAKAGE)
    clone.write({"app/class.yaml": MENDED_CLASS, "app/pool.yaml": immortal_pool()})
    assert clone.hooked("commit", "--message=Change") == BROKEN


def test_files_that_are_not_added_hide_nothing(clone):
    clone.stage(DELETION | OLD_EDITED)
    assert run("baseline").exit_code == 0
    clone.write({"app/default.yaml": MENDED_CLASS, ".nodevet.yaml": "fail-on: never\n"})
    assert clone.hooked("commit", "--message=Change") == ORPHANED + OLD
    clone.git("add", ".nodevet-baseline.json")
    assert clone.hooked("commit", "--message=Change") == []


def test_a_linked_worktree_is_judged_by_its_own_files(clone, tmp_path_factory):
    linked = tmp_path_factory.mktemp("linked")
    clone.git("worktree", "add", str(linked))
    clone.folder = linked
    assert clone.commit(DELETION) == ORPHANED


@pytest.mark.parametrize("conflict", [False, True], ids=["clean", "conflict"])
def test_a_merge_answers_only_for_what_neither_side_had(clone, conflict):
    clone.git("checkout", "-b", "theirs")
    clone.has(BREAKAGE | NOTES | {"app/batch.yaml": mortal_pool("batch", ref="spare")})
    clone.git("checkout", "main")
    clone.has({"app/spare.yaml": None} | ({"README.md": "Other\n"} if conflict else {}))
    if conflict:
        with pytest.raises(CalledProcessError):
            clone.git("merge", "theirs")
    refused = clone.commit(NOTES) if conflict else clone.hooked("merge", "theirs")
    assert refused == [("app/batch.yaml", DANGLING)]


def test_a_commit_in_a_rebase_answers_for_itself(clone):
    clone.git("checkout", "-b", "ours")
    clone.has(DELETION | NOTES)
    clone.git("checkout", "main")
    clone.has(OLD_EDITED | {"README.md": "Other\n"})
    with pytest.raises(CalledProcessError):
        clone.git("rebase", "main", "ours")
    assert clone.commit(NOTES) == ORPHANED


def test_a_push_answers_for_all_its_commits(clone, tmp_path_factory):
    server = tmp_path_factory.mktemp("server")
    git(server, "clone", "--bare", str(clone.folder), ".")
    clone.git("remote", "add", "origin", str(server))
    clone.has(DELETION)
    clone.has(NOTES)
    assert clone.hooked("push", "origin", "main") == ORPHANED


def test_a_range_does_not_answer_for_what_the_other_branch_mended(clone):
    clone.git("branch", "ours")
    clone.has({"old/pool.yaml": None})
    clone.git("checkout", "ours")
    clone.has(DELETION)
    assert clone.run("run", "--from-ref=main", "--to-ref=HEAD") == ORPHANED


def test_the_runners_exclude_holds_files_back(clone):
    clone.has(configuration(exclude="^app/"))
    assert clone.commit(BREAKAGE) == []
    assert clone.run("run", "--all-files") == OLD


def test_a_hook_that_is_passed_no_names_checks_the_whole_tree(clone):
    clone.has(configuration(pass_filenames=False))
    assert clone.commit(BREAKAGE) == BROKEN + OLD


@pytest.mark.parametrize(
    ("args", "refused"),
    [(["--ignore", UPGRADE], OLD), (["--since", "HEAD"], BROKEN)],
    ids=["ignore", "since"],
)
def test_flags_go_in_args(clone, args, refused):
    clone.has(configuration(args=args))
    assert clone.commit(BREAKAGE | OLD_EDITED) == refused


@on_posix
@pytest.mark.parametrize("padding", [0, 700], ids=["at once", "in batches"])
def test_all_files_reports_what_a_check_does(clone, tmp_path_factory, padding):
    module = tmp_path_factory.mktemp("module")
    commit(module, {"class.yaml": UPGRADING_CLASS.replace("name: default", "name: module")})
    for name in ("module", "module-1.2"):
        clone.git("-c", "protocol.file.allow=always", "submodule", "add", str(module), name)
    template = 'resource "aws_launch_template" "nodes" { user_data = filebase64("boot.node") }\n'
    script = "#!/bin/bash\nyum update -y\n/etc/eks/bootstrap.sh prod\n"
    clone.write({"tf/main.tf": template, "tf/boot.node": script, "Dockerfile": "FROM scratch\n"})
    clone.write({".venv/class.yaml": UPGRADING_CLASS, "a.env": script})
    clone.write({f"pad/{'x' * 200}{number}.txt": "" for number in range(padding)})
    (clone.folder / "app/linked.yaml").symlink_to("../old/pool.yaml")
    (clone.folder / "gone").symlink_to("nowhere")
    (clone.folder / "outside").symlink_to(module)
    clone.has({})
    whole = check(clone.folder)
    assert {path.partition("/")[0] for path, _ in failing(whole)} == {
        "module",
        "module-1.2",
        "old",
        "tf",
    }
    assert clone.run("run", "--all-files") == failing(whole)
    assert not any(name in clone.log for name in ("LICENSE", "Dockerfile"))


@pytest.mark.parametrize("origin", ["prek"], indirect=True)
def test_a_project_of_a_prek_workspace_answers_for_its_folder(clone):
    (own,) = configuration().values()
    clone.has({".pre-commit-config.yaml": "repos: []\n", "app/.pre-commit-config.yaml": own})
    assert clone.commit({"old/class.yaml": None}) == []
    assert clone.commit(DELETION) == [("pool.yaml", DANGLING)]


def test_the_fixing_hook_edits_only_the_files_that_it_is_passed(clone):
    misspelt = {"app/pool.yaml": mortal_pool() + "  limts: {cpu: 4}\n"}
    clone.has(configuration("nodevet-fix") | misspelt)
    assert (clone.commit(DELETION), clone.git("diff")) == (ORPHANED, "")
    edited = {"app/pool.yaml": misspelt["app/pool.yaml"].replace("4", "8")}
    assert clone.commit(edited | {"app/class.yaml": MENDED_CLASS}) == []
    assert "+  limits: {cpu: 8}" in clone.git("diff")


def test_the_hook_for_the_whole_tree_misses_nothing_that_a_commit_causes(clone):
    clone.has(configuration("nodevet-all"))
    assert clone.commit(DELETION | {"app/spare.yaml": None}) == ORPHANED + OLD


@pytest.mark.parametrize("hook", ["nodevet", "nodevet-fix", "nodevet-all"])
def test_no_file_name_acts_as_a_flag(clone, hook):
    clone.has(configuration(hook, args=["--fail-on", "error"]))
    names = ["--output=app.yaml", "--fix", "--fail-on=never", "--help", "-", "--"]
    clone.commit(dict.fromkeys(names, "a: 1\n") | {"-a.yaml": pool_with_lifetime("a", "soon")})
    assert "-a.yaml:" in clone.log
    assert "-a.yaml" in clone.git("diff", "--cached", "--name-only")
    assert clone.git("ls-files", "--others", "--modified") == ""
