"""`nodevet nodes` and `nodevet diff`: they describe nodes instead of judging them."""

from importlib import import_module
from typing import Annotated

from typer import Argument, Exit, Option

from nodevet.cli import flags
from nodevet.cli.progress import progress_bar
from nodevet.cli.streams import complain, report_crashes, show
from nodevet.core.errors import RunError
from nodevet.core.wording import quoted
from nodevet.engine.places import STDIN_ARGUMENT
from nodevet.engine.workspace import Workspace

_FORMATS = ("text", "markdown", "json")
_Format = Annotated[str, Option(metavar="NAME", help="text, markdown or json.")]


def nodes(
    paths: flags.Paths = None,
    format: _Format = "text",
    config: flags.Config = None,
    kubernetes: flags.Kubernetes = None,
    karpenter: flags.Karpenter = None,
    values: flags.Values = None,
    variables: flags.Variables = None,
    colour: flags.Colour = "auto",
) -> None:
    """Show the node that each pool and node group would boot.

    Each value says where it came from. A `?` marks one that is unknown, or only a guess.
    """
    from nodevet.describe.nodes.survey import survey

    flags.one_of("format", format, _FORMATS)
    style = flags.style_of(colour)
    request = flags.request_of(paths, config, kubernetes, karpenter, None, None, values, variables)
    with progress_bar() as progress:
        found = survey(Workspace(request, progress))
    writer = import_module(f"nodevet.describe.nodes.{format}_format")
    show(writer.render(found, style), as_utf8=format != "text")
    report_crashes(found.crashes)
    raise Exit(2 if found.crashes else 0)


def diff(
    revision: Annotated[
        str, Argument(metavar="REV", help="The branch or commit that the change goes into.")
    ],
    paths: flags.Paths = None,
    format: _Format = "text",
    fail_on_replace: Annotated[
        bool, Option("--fail-on-replace", help="Exit 1 if nodes are replaced or a pool is removed.")
    ] = False,
    exact: flags.Exact = False,
    config: flags.Config = None,
    kubernetes: flags.Kubernetes = None,
    karpenter: flags.Karpenter = None,
    crd: flags.Crd = None,
    values: flags.Values = None,
    variables: flags.Variables = None,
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
    request = flags.request_of(paths, config, kubernetes, karpenter, None, crd, values, variables)
    with progress_bar() as progress:
        workspace = Workspace(request._replace(compares=True, exact=exact), progress)
        base = workspace.base_of(revision)
        if base.notice:
            complain(base.notice)
        radius, crashes = compare(workspace, revision)
    render = import_module(f"nodevet.describe.diff.{format}_format").render
    show(render(radius, base, workspace.places, style), as_utf8=format != "text")
    if crashes:
        report_crashes(crashes)
        raise Exit(2)
    if fail_on_replace and any(one.effect.ends_nodes for one in radius.pools):
        raise Exit(1)
    if fail_on_replace and radius.lost:
        path = quoted(workspace.places.from_working_folder(radius.lost[0]))
        raise RunError(f"{path} is deleted and may have held a pool, but it cannot be read")
