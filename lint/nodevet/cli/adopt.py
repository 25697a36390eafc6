"""`nodevet baseline` and `nodevet init`: the first steps in a repository."""

import os
import shutil
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from nodevet.cli import flags
from nodevet.cli.progress import progress_bar
from nodevet.cli.streams import complain, report_crashes, show
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.facts import bundled_text
from nodevet.core.wording import counted
from nodevet.discover.git import GitError, run_git
from nodevet.discover.listing import SETTINGS_FILE, SETTINGS_NAMES, list_files
from nodevet.discover.names import HOOKS_FILE
from nodevet.engine.analysis import examine
from nodevet.engine.baselines import baseline_location, load_baseline, updated_baseline
from nodevet.engine.coverage import Coverage
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.places import Places
from nodevet.engine.selection import Selection
from nodevet.engine.settings_files import settings_among
from nodevet.engine.workspace import Workspace
from nodevet.engine.writing import write_file, write_files
from nodevet.report.escaping import printable
from nodevet.settings.hook import with_hook
from nodevet.settings.hook_entry import COMMAND_KEY, UNOWNED
from nodevet.suppress.baseline import baseline_text


def baseline(
    paths: flags.Paths = None,
    baseline: Annotated[
        str | None, Option(metavar="FILE", help="Where to write (default: .nodevet-baseline.json).")
    ] = None,
    config: flags.Config = None,
    kubernetes: flags.Kubernetes = None,
    karpenter: flags.Karpenter = None,
    today: flags.Today = None,
    crd: flags.Crd = None,
    values: flags.Values = None,
    variables: flags.Variables = None,
) -> None:
    """Accept today's findings, so that only new ones are reported.

    With PATHs, the entries for all other files are kept.
    """
    request = flags.request_of(paths, config, kubernetes, karpenter, today, crd, values, variables)
    with progress_bar() as progress:
        workspace = Workspace(request, progress)
        places = workspace.places
        location = baseline_location(places, baseline)
        is_there = (
            os.path.lexists(location) or places.in_project(location) in workspace.store.borrowed
        )
        old = load_baseline(workspace, baseline) if is_there else []
        now = examine(workspace, Selection(workspace), workspace.scan())
    if crashes := now.scan.diagnostics.crashes:
        report_crashes(crashes)
        complain("the baseline was not written, as it would be incomplete")
        raise Exit(2)
    coverage = Coverage(workspace, now.scan)
    entries = updated_baseline(old, now, coverage, places)
    write_file(location, baseline_text(entries).encode(), places)
    accepted = counted(sum(map(coverage.has_result, now.results)), "finding")
    size = counted(len(entries), "entry", "entries")
    before = f", before {len(old):,}" if old else ""
    usage = f"nodevet check --baseline {printable(baseline)}" if baseline else "nodevet check"
    show(f"Accepted {accepted} in {_shown(places, location)} ({size}{before}).\n")
    show(f"Commit it, and `{usage}` reports only new findings.\n")


def init() -> None:
    """Write starter settings, and add the pre-commit hook."""
    places = Places(["."])
    settings, hooks = _settings_location(places), places.home / HOOKS_FILE
    contents: dict[Path, bytes] = {}
    about_settings = f"Kept {_shown(places, settings)}, which exists.\n"
    if not os.path.lexists(settings):
        contents[settings] = bundled_text("starter-settings.yaml").encode()
        about_settings = f"Wrote {_shown(places, settings)}.\n"
    old = new = b""
    about_hook = "For the pre-commit hook, run `nodevet init` in a Git repository."
    if os.path.lexists(hooks) or (places.home / ".git").exists():
        old = _hook_configuration(places, hooks)
        new, about_hook = with_hook(_shown(places, hooks), old)
    if new != old:
        contents[hooks] = new
    write_files(contents, places)
    is_local = COMMAND_KEY.encode() in new.replace(b"\0", b"")  # in UTF-16 too
    show(f"{about_settings}{about_hook}\n{_record_command(places.home) if is_local else ''}")
    show("Next, run `nodevet check`. To accept what it finds for now, run `nodevet baseline`.\n")
    _warn_of_unowned_addresses(places)


def _settings_location(places: Places) -> Path:
    """Any that the project has comes first, and of those the nearest above the working folder."""
    home, here = places.home, places.working_folder
    above = (up / name for up in (here, *here.parents) for name in SETTINGS_NAMES)
    paths = list_files(home, [home], Diagnostics()) if (home / ".git").exists() else []
    others = (home / path for path in sorted(settings_among(paths)))
    found = (one for one in (*above, *others) if one.is_relative_to(home))
    return next(filter(os.path.lexists, found), home / SETTINGS_FILE)


def _hook_configuration(places: Places, hooks: Path) -> bytes:
    if not os.path.lexists(hooks):
        return b""
    GivenFiles(places).read_own(hooks)  # refuses a link out of the project, and binary files
    return hooks.read_bytes()


def _record_command(home: Path) -> str:
    """This machine's path goes in the clone's own configuration, which is never committed."""
    schemes = sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")
    folders = os.pathsep.join(sysconfig.get_path("scripts", scheme) for scheme in schemes)
    if command := shutil.which("nodevet", path=folders):
        with suppress(GitError):
            run_git(home, "config", "--local", COMMAND_KEY, command)
            return f"In this clone it runs {printable(command)} (`git config {COMMAND_KEY}`).\n"
    return "It needs `nodevet` on the PATH.\n"


def _warn_of_unowned_addresses(places: Places) -> None:
    search = ("grep", "--untracked", "--no-color", "-Ilz", "-Ei", UNOWNED)
    with suppress(GitError):  # also for no match
        for path in run_git(places.home, *search).split(b"\0")[:-1]:
            name = _shown(places, places.home / os.fsdecode(path))
            complain(
                f"warning: {name} names the GitHub account `nodevet`, which is not ours, and "
                "could serve a stranger's code; CHANGELOG.md says what to use instead"
            )


def _shown(places: Places, location: Path) -> str:
    return printable(places.from_working_folder(places.in_project(location)))
