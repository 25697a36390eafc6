"""`nodevet baseline` and `nodevet init`: the first steps in a repository."""

import os
import shutil
import sysconfig
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from nodevet.cli import flags
from nodevet.cli.progress import progress_bar
from nodevet.cli.streams import complain, report_crashes, show
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.errors import RunError
from nodevet.core.facts import bundled_text
from nodevet.core.limits import MAX_FILE_BYTES, TOO_BIG
from nodevet.core.wording import counted
from nodevet.discover.decoding import exact_text, saved_like
from nodevet.discover.git import GitError, run_git
from nodevet.discover.listing import SETTINGS_FILE, SETTINGS_NAMES, list_files
from nodevet.discover.names import HOOKS_FILE
from nodevet.engine.baselines import baseline_location, load_baseline
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.places import Places
from nodevet.engine.settings_files import settings_among
from nodevet.engine.turns import taking_turns
from nodevet.engine.workspace import Workspace
from nodevet.engine.writing import write_file, write_files
from nodevet.report.escaping import printable
from nodevet.settings.hook import with_hook
from nodevet.settings.hook_entry import COMMAND_KEY, UNOWNED
from nodevet.suppress.baseline import baseline_text
from nodevet.suppress.identity import KnownFinding

_MOST_REASONS = 10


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
    prune: Annotated[
        bool, Option("--prune", help="Also drop the entries that this run cannot judge.")
    ] = False,
) -> None:
    """Accept today's findings, so that only new ones are reported.

    An entry is dropped once it is seen to be mended. With PATHs, those of all other files are kept.
    """
    from nodevet.engine.renewal import as_last_committed, renewed, views_of

    request = flags.request_of(paths, config, kubernetes, karpenter, today, crd, values, variables)
    places = Places(request.paths or ["."])
    location = baseline_location(places, baseline)
    # The scan is inside, or a slow run would judge the entries of a later one by older files.
    with taking_turns(location, places, complain):
        with progress_bar() as progress:
            workspace = Workspace(request, progress)
            old = _entries_so_far(workspace, baseline)
            views = views_of(workspace)
            new = renewed(old, views, lambda: as_last_committed(workspace, location), prune=prune)
        if crashes := [one for view in views for one in view.now.scan.diagnostics.crashes]:
            report_crashes(crashes)
            complain("the baseline was not written, as it would be incomplete")
            raise Exit(2)
        if _entries_so_far(workspace, baseline) != old:
            raise RunError(f"`{_shown(places, location)}` changed during the scan; run this again")
        if len(data := _saved_as_before(location, baseline_text(new.entries))) > MAX_FILE_BYTES:
            remedy = "switch off some rules, and use `--prune`"
            raise RunError(f"the baseline was not written, as {TOO_BIG}; {remedy}")
        write_file(location, data, places)
    accepted = counted(new.accepted, "finding")
    size = counted(len(new.entries), "entry", "entries")
    before = f", before {len(old):,}" if old else ""
    usage = f"nodevet check --baseline {printable(baseline)}" if baseline else "nodevet check"
    show(f"Accepted {accepted} in {_shown(places, location)} ({size}{before}).\n")
    _show_unjudged(new.unjudged, prune=prune)
    show(f"Commit it, and `{usage}` reports only new findings.\n")


def _entries_so_far(workspace: Workspace, given: str | None) -> list[KnownFinding]:
    location = baseline_location(workspace.places, given)
    is_borrowed = workspace.places.in_project(location) in workspace.store.borrowed
    return load_baseline(workspace, given) if is_borrowed or os.path.lexists(location) else []


def _saved_as_before(location: Path, text: str) -> bytes:
    old = location.read_bytes() if os.path.isfile(location) else b""
    return saved_like(old, text.replace("\n", "\r\n") if "\r\n" in exact_text(old) else text)


def _show_unjudged(reasons: Counter[str], *, prune: bool) -> None:
    if not reasons:
        return
    count = counted(reasons.total(), "entry", "entries")
    show(f"{'Dropped' if prune else 'Kept'} {count} that this run could not judge:\n")
    for reason, times in reasons.most_common(_MOST_REASONS):
        show(f"  {times:,}: {printable(reason)}\n")
    if rest := reasons.most_common()[_MOST_REASONS:]:
        show(f"  {sum(times for _, times in rest):,}: for other reasons\n")
    if not prune:
        show("To drop such entries, run this again with `--prune`.\n")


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
