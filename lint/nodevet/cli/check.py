"""`nodevet check`."""

import os
import sys
from functools import partial
from typing import Annotated

from typer import Exit, Option

from nodevet.cli import flags
from nodevet.cli.outputs import deliver, outputs_of
from nodevet.cli.progress import progress_bar
from nodevet.cli.streams import complain, is_terminal, report_crashes, tell_lines
from nodevet.core.errors import RunError
from nodevet.core.findings import Severity
from nodevet.engine.baselines import baseline_location
from nodevet.engine.checking import run_check
from nodevet.engine.outcome import Outcome
from nodevet.engine.places import STDIN_ARGUMENT
from nodevet.engine.selection import Selection
from nodevet.engine.workspace import Workspace, is_under_runner
from nodevet.report import FORMATS
from nodevet.report.escaping import printable
from nodevet.settings.model import THRESHOLDS

_FORMAT_HELP = f"{', '.join(FORMATS)} (default: text). Repeat it for several reports."
_IDS_HELP = "these rules or areas, separated by commas."


def check(
    paths: flags.Paths = None,
    format: Annotated[list[str] | None, Option(metavar="NAME[=FILE]", help=_FORMAT_HELP)] = None,
    output: Annotated[
        list[str] | None, Option(metavar="FILE", help="Write the report to a file.")
    ] = None,
    select: Annotated[list[str] | None, Option(metavar="IDS", help=f"Run only {_IDS_HELP}")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="IDS", help=f"Skip {_IDS_HELP}")] = None,
    fail_on: Annotated[
        str | None, Option(metavar="LEVEL", help="error, warning (the default), note or never.")
    ] = None,
    fail_on_skipped: Annotated[
        bool | None,
        Option(
            "--fail-on-skipped/--no-fail-on-skipped",
            show_default=False,
            help="Fail also on input that could not be checked.",
        ),
    ] = None,
    config: flags.Config = None,
    kubernetes: flags.Kubernetes = None,
    karpenter: flags.Karpenter = None,
    today: flags.Today = None,
    crd: flags.Crd = None,
    values: flags.Values = None,
    variables: flags.Variables = None,
    baseline: Annotated[
        str | None,
        Option(metavar="FILE", help="Accepted findings (default: .nodevet-baseline.json)."),
    ] = None,
    since: Annotated[
        str | None, Option(metavar="REV", help="Report only what is new against a Git revision.")
    ] = None,
    base: Annotated[
        str | None,
        Option(metavar="REV", help="Report all, and also what only a comparison with REV shows."),
    ] = None,
    exact: flags.Exact = False,
    hook: Annotated[
        bool,
        Option("--hook", help="The PATHs are a commit's files: add what else the commit causes."),
    ] = False,
    fix: Annotated[
        bool, Option("--fix", help="Apply the fixes that are shown to replace no node.")
    ] = False,
    unsafe_fixes: Annotated[
        bool,
        Option("--unsafe-fixes", help="With --fix or --diff: add those that may replace nodes."),
    ] = False,
    diff: Annotated[
        bool, Option("--diff", help="Show the fixes as a diff, and write nothing.")
    ] = False,
    verbose: Annotated[
        bool, Option("--verbose", help="Show on standard error what was read, and what was not.")
    ] = False,
    colour: flags.Colour = "auto",
) -> None:
    """Check node configuration.

    The PATH `-` is standard input. Exit status: 0 passed, 1 findings, 2 could not run.
    """
    outputs = outputs_of(format or (), output or ())
    # FORCE_COLOR, which many pipelines set, must not spoil a diff for `git apply`.
    is_patch = diff and colour == "auto" and not is_terminal(sys.stdout)
    style = flags.style_of("never" if is_patch else colour)
    if fail_on is not None:
        flags.one_of("--fail-on value", fail_on, THRESHOLDS)
    if unsafe_fixes and not (fix or diff):
        raise RunError("`--unsafe-fixes` needs `--fix` to apply them, or `--diff` to show them")
    if diff and format and not all(one.file for one in outputs):
        raise RunError(
            "`--diff` takes standard output; give the report a file: `--format NAME=FILE`"
        )
    if fix and not diff and STDIN_ARGUMENT in (paths or ()):
        raise RunError("`--fix` cannot change standard input; `--diff` shows the fixes")
    revision = _revision(since, base, hook=hook, exact=exact)
    request = flags.request_of(paths, config, kubernetes, karpenter, today, crd, values, variables)
    with progress_bar() as progress:
        request = request._replace(compares=since is not None, exact=exact, hook=hook)
        if is_under_runner() and base is None:
            from nodevet.engine.hook_runner import as_meant

            request = as_meant(request)
        workspace = Workspace(request, progress)
        _warn_of_gaps(workspace, baseline, revision)
        ids = flags.ids_in(select), flags.ids_in(ignore)
        selection = Selection(workspace, *ids, fail_on, fail_on_skipped)
        run = partial(run_check, selection=selection, baseline=baseline, since=since)
        if request.hook:
            from nodevet.engine.committing import run_hook

            run = partial(run_hook, run, since)
        elif base is not None:
            from nodevet.engine.committing import run_with_base

            run = partial(run_with_base, run, base)
        style = style._replace(fold=not select and Severity.NOTE not in selection.thresholds)
        tells_safety = any(one.format == "sarif" for one in outputs)
        if fix or diff:
            from nodevet.cli.fixing import apply, preview
            from nodevet.fix.rounds import repair

            repaired = repair(workspace, partial(run, whole=True), unsafe=unsafe_fixes)
            if diff and tells_safety:
                repaired = repaired._replace(before=_with_trials(workspace, repaired.before))
            finish = partial(preview if diff else apply, repaired)
        else:
            found = run(workspace)
            finish = partial(deliver, _with_trials(workspace, found) if tells_safety else found)
    outcome = finish(outputs, style)
    if verbose:
        from nodevet.report.plan_format import plan_lines

        tell_lines(plan_lines(outcome))
    report_crashes(outcome.crashes)
    raise Exit(outcome.exit_status)


def _with_trials(workspace: Workspace, outcome: Outcome) -> Outcome:
    if not any(one.finding.fix for one in outcome.separate_results):
        return outcome
    from nodevet.fix.rounds import with_trials

    return with_trials(workspace, outcome)


def _revision(since: str | None, base: str | None, *, hook: bool, exact: bool) -> str | None:
    if base is not None and (since is not None or hook):
        raise RunError("`--base` goes with neither `--since` nor `--hook`, which have their own")
    if exact and since is None and base is None:
        raise RunError("`--exact` needs `--since REV` or `--base REV`")
    return since if base is None else base


def _warn_of_gaps(workspace: Workspace, baseline: str | None, revision: str | None) -> None:
    if workspace.is_unadded(location := baseline_location(workspace.places, baseline)):
        name = printable(os.path.relpath(location))
        complain(f"the baseline hides nothing until Git tracks it; run `git add {name}`")
    if revision is not None and (notice := workspace.base_of(revision).notice):
        complain(notice)
