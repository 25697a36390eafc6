"""`nodevet diff`."""

from importlib import import_module
from typing import Annotated

from typer import Argument, Exit, Option

from nodevet.cli import flags
from nodevet.cli.progress import progress_bar
from nodevet.cli.streams import report_crashes, show
from nodevet.core.errors import RunError
from nodevet.engine.places import STDIN_ARGUMENT
from nodevet.engine.workspace import Workspace

_FORMATS = ("text", "markdown", "json")


def diff(
    revision: Annotated[
        str, Argument(metavar="REV", help="The Git revision that the cluster runs now.")
    ],
    paths: flags.Paths = None,
    format: Annotated[str, Option(metavar="NAME", help="text, markdown or json.")] = "text",
    fail_on_replace: Annotated[
        bool, Option("--fail-on-replace", help="Exit 1 if nodes are replaced or a pool is removed.")
    ] = False,
    config: flags.Config = None,
    kubernetes_version: flags.KubernetesVersion = None,
    karpenter_version: flags.KarpenterVersion = None,
    crd: flags.Crd = None,
    values: flags.Values = None,
    colour: flags.Colour = "auto",
) -> None:
    """Show which nodes the work tree replaces, against a Git revision.

    Exit status: 0, or 1 with --fail-on-replace; 2 could not run.
    """
    from nodevet.describe.diff.comparing import compare

    flags.one_of("format", format, _FORMATS)
    style = flags.style_of(colour)
    if STDIN_ARGUMENT in (paths or ()):
        raise RunError("standard input has no earlier revision; name files or folders")
    request = flags.request_of(
        paths, config, kubernetes_version, karpenter_version, None, crd, values
    )
    with progress_bar() as progress:
        workspace = Workspace(request._replace(compares=True), progress)
        radius, crashes = compare(workspace, revision)
    render = import_module(f"nodevet.describe.diff.{format}_format").render
    show(render(radius, revision, workspace.places, style), as_utf8=format != "text")
    if crashes:
        report_crashes(crashes)
        raise Exit(2)
    raise Exit(int(fail_on_replace and any(one.effect.ends_nodes for one in radius.pools)))
