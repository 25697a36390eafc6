"""A file that nodevet writes is old or new, and loses nothing but its old content."""

import errno
import os
import shutil
import signal
import stat
import subprocess
import sys
from itertools import count

import pytest

from nodevet.report import FORMATS
from tests.support.fixing import UNSAFE, contents, fix
from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit
from tests.support.running import run, write_files
from tests.support.samples import immortal_pool

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's files and signals")
as_root = pytest.mark.skipif(os.name == "nt" or os.getuid() != 0, reason="only root can chown")

NODEVET = [sys.executable, "-B", "-m", "nodevet"]
BROKEN, MENDED = (node_pool(spec=f"{key}: {{cpu: 10}}") for key in ("limts", "limits"))
FIX = ("check", "--fix", "--select", "unknown-field")
MOVE = {"class.yaml": node_class(), "pool.yaml": node_pool(template="kubelet:\n  maxPods: 9")}
WRITERS = {
    "fix": (*FIX, *UNSAFE),
    "report": ("check", "--format=json=out/new/report.json"),
    "old report": ("check", "--output=report.txt"),
    "baseline": ("baseline",),
    "init": ("init",),
}


def identity(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_uid, status.st_gid, status.st_mode, status.st_nlink, attributes


def without_privileges(*arguments):
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
    if drop and not (shutil.which(drop[0]) and subprocess.run([*drop, "true"]).returncode == 0):
        pytest.skip("root cannot give up its privileges here")
    return subprocess.run([*drop, *NODEVET, *arguments], capture_output=True, text=True)


@pytest.fixture
def pool(project):
    write_files(project, {"pool.yaml": BROKEN})
    return project / "pool.yaml"


@pytest.fixture(
    params=[(), ("pool.yaml",), (*MOVE, "report.txt")], ids=["plain", "mixed", "linked"]
)
def tree(request, project, tmp_path_factory):
    """Files with a second name are written over, and the others replaced."""
    commit(project, MOVE | {"report.txt": "old\n"})
    outside = tmp_path_factory.mktemp("outside")
    for name in request.param:
        os.link(name, outside / name)
    return project


@as_root
def test_owner_group_and_mode_stay(pool):
    os.chown(pool, 12345, 54321)
    pool.chmod(0o6750)
    before = identity(pool)
    run(*FIX)
    assert (pool.read_text(), identity(pool)) == (MENDED, before)


@as_root
def test_the_owner_stays_for_a_user_who_cannot_give_files_away(project, pool):
    os.chown(pool, 12345, 54321)
    pool.chmod(0o666)
    before = identity(pool)
    assert without_privileges(*FIX).returncode == 0
    assert (contents(project), identity(pool)) == ({"pool.yaml": MENDED.encode()}, before)


def test_extended_attributes_stay(pool):
    try:
        os.setxattr(pool, "user.team", b"platform")
    except OSError:
        pytest.skip("this file system has none")
    run(*FIX)
    assert (pool.read_text(), os.getxattr(pool, "user.team")) == (MENDED, b"platform")


def test_a_reader_of_the_old_file_is_not_disturbed(pool):
    with pool.open() as reader:
        run(*FIX)
        assert (reader.read(), pool.read_text()) == (BROKEN, MENDED)


def test_links_to_a_fixed_file_still_lead_to_it(project, pool, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside") / "pool.yaml"
    os.link(pool, outside)
    (project / "soft.yaml").symlink_to("pool.yaml")
    run(*FIX, "soft.yaml")
    assert (outside.read_text(), outside.samefile(pool)) == (MENDED, True)
    assert os.readlink("soft.yaml") == "pool.yaml"


@pytest.mark.parametrize(("arguments", "added"), [((), 1), (("a",), 0), ((*UNSAFE, "b"), 0)])
def test_a_file_with_two_names_is_fixed_for_both_or_for_neither(project, arguments, added):
    commit(project, {"a/pool.yaml": node_pool(), "b/README": ""})
    os.link("a/pool.yaml", "b/pool.yaml")
    fix("--select", "missing-node-ttl", *arguments)
    assert (project / "a/pool.yaml").read_text().count("expireAfter") == added
    assert os.path.samefile("a/pool.yaml", "b/pool.yaml")


def test_a_fix_is_refused_if_it_breaks_the_file_under_another_name(project):
    patch = "[{op: add, path: /spec/limts/memory, value: 1Gi}]"
    overlay = f"resources: [pool.yaml]\npatches: [{{target: {{kind: NodePool}}, patch: '{patch}'}}]"
    commit(project, {"a/pool.yaml": BROKEN, "b/kustomization.yaml": overlay})
    os.link("a/pool.yaml", "b/pool.yaml")
    run(*FIX, "a")
    assert (project / "b/pool.yaml").read_text() == BROKEN
    shutil.rmtree("b")
    run(*FIX, "a")
    assert (project / "a/pool.yaml").read_text() == MENDED


def test_a_file_in_a_read_only_folder_is_fixed(project, pool):
    project.chmod(0o555)
    done = without_privileges(*FIX)
    project.chmod(0o755)
    assert (done.returncode, contents(project)) == (0, {"pool.yaml": MENDED.encode()})


def test_a_read_only_file_stops_the_whole_fix(project):
    write_files(project, MOVE)
    (project / "pool.yaml").chmod(0o444)
    before, done = contents(project), without_privileges(*FIX, *UNSAFE)
    assert done.stderr == "nodevet: `pool.yaml` cannot be written: Permission denied\n"
    assert (done.returncode, contents(project)) == (2, before)


def test_a_file_that_cannot_be_moved_over_is_written_over(project, pool, monkeypatch):
    def mounted(*_):
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))

    monkeypatch.setattr(os, "replace", mounted)
    run(*FIX)
    assert contents(project) == {"pool.yaml": MENDED.encode()}


def test_a_new_file_has_the_usual_mode(project, pool):
    run("check", "--output=report.txt")
    assert stat.S_IMODE(os.stat("report.txt").st_mode) == stat.S_IMODE(pool.stat().st_mode)


def disturbed_runs(project, monkeypatch, arguments, disturb):
    """Disturb each step of writing in turn. Yield the run, and whether the tree is old or new."""
    old, folders = contents(project), set(project.glob("*/"))
    steps_left, states = 0, []

    def after_step(step):
        def counted(*given):
            nonlocal steps_left
            step(*given)
            steps_left -= 1
            if steps_left == 0:
                disturb()

        return counted

    for name in ("fsync", "replace", "truncate"):
        monkeypatch.setattr(os, name, after_step(getattr(os, name)))
    for steps_left in count(1):
        done, now = run(*arguments), contents(project)
        if steps_left > 0:
            break
        states.append((done, now))
        assert now != old or set(project.glob("*/")) == folders
        write_files(project, old)
        for name in now.keys() - old.keys():
            os.unlink(name)
        shutil.rmtree("out", ignore_errors=True)
    assert states
    assert now != old
    return [
        (done, "old" if tree == old else "new" if tree == now else tree) for done, tree in states
    ]


@pytest.mark.parametrize("writer", WRITERS)
def test_ctrl_c_at_any_step_leaves_all_old_or_all_new(tree, monkeypatch, writer):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        runs = disturbed_runs(
            tree, monkeypatch, WRITERS[writer], lambda: signal.raise_signal(signal.SIGINT)
        )
    finally:
        signal.signal(signal.SIGINT, usual)
    for done, state in runs:
        assert (done.exit_code, done.stderr) == (130, "")
        assert state in ("old", "new")


@pytest.mark.parametrize("writer", WRITERS)
def test_a_full_disk_at_any_step_leaves_all_old(tree, monkeypatch, writer):
    def fill():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    for done, state in disturbed_runs(tree, monkeypatch, WRITERS[writer], fill):
        assert (done.exit_code, state) == (2, "old")
        assert done.stderr.endswith("` cannot be written: No space left on device\n")


@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize(("event", "is_moved"), [("os.chown", False), ("os.rename", True)])
def test_a_signal_ends_the_process_but_not_half_way(project, stop, event, is_moved):
    write_files(project, MOVE)
    program = f"""if True:
        import os, signal, sys
        from nodevet.cli import main
        signal.signal(signal.{stop}, signal.SIG_DFL)
        sys.addaudithook(lambda name, _: name == "{event}" and os.kill(os.getpid(), signal.{stop}))
        main()"""
    done = subprocess.run([sys.executable, "-B", "-c", program, *FIX, *UNSAFE], capture_output=True)
    assert (done.returncode, done.stderr) == (-getattr(signal, stop), b"")
    has_kubelet = {name: b"kubelet" in data for name, data in contents(project).items()}
    assert has_kubelet == {"class.yaml": is_moved, "pool.yaml": not is_moved}


@pytest.mark.parametrize("room", [-100, 5])
def test_a_limit_on_the_size_of_files_leaves_all_old(tree, room):
    import resource

    before, limit = contents(tree), len(MOVE["class.yaml"]) + room
    done = subprocess.run(
        [*NODEVET, *FIX, *UNSAFE],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.stderr == "nodevet: `class.yaml` cannot be written: File too large\n"
    assert (done.returncode, contents(tree)) == (2, before)


def test_a_report_goes_to_a_device_or_a_pipe(project):
    write_files(project, {"pool.yaml": immortal_pool()})
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    done = run("check", "--format=json=/dev/null", "--format=github=pipe", "pool.yaml")
    assert (done.exit_code, os.read(reader, 9)) == (1, b"::warning")
    os.close(reader)
    assert "No space left" in run("check", "--output=/dev/full", "pool.yaml").stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_file_that_is_written_over_keeps_its_encoding_as_it_shrinks(project, encoding):
    def stored(text):
        return f"\ufeff# caf\u00e9\n{text}".rstrip().replace("\n", "\r\n").encode(encoding)

    write_files(project, {"pool.yaml": stored(MENDED.replace("limits", "limitts"))})
    os.link("pool.yaml", "pool.bak")
    run(*FIX)
    assert contents(project) == dict.fromkeys(["pool.yaml", "pool.bak"], stored(MENDED))


@pytest.mark.parametrize("name", ["a.yaml", "user-data.sh"])
def test_a_report_is_not_written_over_configuration(project, name):
    files = {"a.yaml": node_pool(), "user-data.sh": "#!/bin/bash\n/etc/eks/bootstrap.sh a\n"}
    write_files(project, files | {"b.yaml": node_pool()})
    done = run("check", "--format", "sarif", "--output", name, "b.yaml")
    assert (done.exit_code, (project / name).read_text()) == (2, files[name])
    assert f"not written over `{name}`" in done.stderr


@pytest.mark.parametrize("format", FORMATS)
def test_a_report_is_written_over_the_last_one(project, format):
    write_files(project, {"a.yaml": node_pool(template="expireAfter: Never")})
    for _ in range(2):
        assert run("check", f"--format={format}=report.json").exit_code == 1


def test_two_spellings_of_one_file_take_no_two_reports(project):
    done = run("check", "--format=json=a.json", f"--format=sarif={project}/a.json")
    assert "two formats go to one place" in done.stderr
