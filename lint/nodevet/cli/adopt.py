"""`nodevet baseline` and `nodevet init`: the first steps in a repository."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from nodevet.cli import flags
from nodevet.cli.progress import progress_bar
from nodevet.cli.streams import complain, report_crashes, show
from nodevet.core.diagnostics import Diagnostics
from nodevet.core.wording import counted
from nodevet.discover.listing import SETTINGS_FILE, list_files
from nodevet.engine.analysis import examine
from nodevet.engine.coverage import Coverage
from nodevet.engine.given_files import GivenFiles
from nodevet.engine.history import baseline_location, load_baseline, updated_baseline
from nodevet.engine.places import Places
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace
from nodevet.engine.writing import write_file
from nodevet.report.escaping import printable
from nodevet.settings.hook import CONFIGURATION, HOOK, with_hook
from nodevet.settings.starter import STARTER
from nodevet.suppress.baseline import baseline_text


def baseline(
    paths: flags.Paths = None,
    baseline: Annotated[
        str | None, Option(metavar="FILE", help="Where to write (default: .nodevet-baseline.json).")
    ] = None,
    config: flags.Config = None,
    kubernetes_version: flags.KubernetesVersion = None,
    karpenter_version: flags.KarpenterVersion = None,
    today: flags.Today = None,
    crd: flags.Crd = None,
    values: flags.Values = None,
) -> None:
    """Accept today's findings, so that only new ones are reported.

    With PATHs, the entries for all other files are kept.
    """
    request = flags.request_of(
        paths, config, kubernetes_version, karpenter_version, today, crd, values
    )
    with progress_bar() as progress:
        workspace = Workspace(request, progress)
        places = workspace.places
        location = baseline_location(places, baseline)
        old = load_baseline(places, baseline) if os.path.lexists(location) else []
        now = examine(workspace, Selection(workspace), workspace.scan())
    if crashes := now.scan.diagnostics.crashes:
        report_crashes(crashes)
        complain("the baseline was not written, as it would be incomplete")
        raise Exit(2)
    coverage = Coverage(workspace, now.scan)
    entries = updated_baseline(old, now, coverage, places)
    write_file(location, baseline_text(entries).encode())
    accepted = counted(sum(map(coverage.has_result, now.results)), "finding")
    size = counted(len(entries), "entry", "entries")
    before = f", before {len(old):,}" if old else ""
    usage = f"nodevet check --baseline {printable(baseline)}" if baseline else "nodevet check"
    show(f"Accepted {accepted} in {_shown(places, location)} ({size}{before}).\n")
    show(f"Commit it, and `{usage}` reports only new findings.\n")


def init() -> None:
    """Write starter settings, and add the pre-commit hook."""
    places = Places(())
    settings, hooks = _settings_location(places), places.home / CONFIGURATION
    # The hook comes first, so that nothing is written if its configuration is broken.
    about_hook = _add_hook(places, hooks) if os.path.lexists(hooks) else None
    if os.path.lexists(settings):
        show(f"Kept {_shown(places, settings)}, which exists.\n")
    else:
        write_file(settings, STARTER.encode())
        show(f"Wrote {_shown(places, settings)}.\n")
    show(
        about_hook or f"To use pre-commit, list this under `repos` in {CONFIGURATION}:\n\n{HOOK}\n"
    )
    show("Next, run `nodevet check`. To accept what it finds for now, run `nodevet baseline`.\n")


def _settings_location(places: Places) -> Path:
    """Any that the project has comes first, since a new one at its root would switch that off."""
    if found := places.found_settings():
        return found
    home = places.home
    paths = list_files(home, [home], Diagnostics()) if (home / ".git").exists() else []
    others = (home / path for path in paths if path.endswith(f"/{SETTINGS_FILE}"))
    return next(filter(os.path.isfile, others), home / SETTINGS_FILE)


def _add_hook(places: Places, hooks: Path) -> str:
    name = _shown(places, hooks)
    GivenFiles(places).read_own(hooks)  # refuses a link out of the project, and what is not text
    old = hooks.read_bytes()
    new = with_hook(name, old)
    if new == old:
        return f"Kept {name}, which has the hook.\n"
    write_file(hooks, new)
    return f"Added the hook to {name}.\n"


def _shown(places: Places, location: Path) -> str:
    return printable(places.from_working_folder(places.in_project(location)))
