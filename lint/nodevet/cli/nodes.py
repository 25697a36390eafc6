"""`nodevet nodes`."""

from importlib import import_module
from typing import Annotated

from typer import Exit, Option

from nodevet.cli import flags
from nodevet.cli.progress import progress_bar
from nodevet.cli.streams import report_crashes, show
from nodevet.engine.workspace import Workspace


def nodes(
    paths: flags.Paths = None,
    format: Annotated[str, Option(metavar="NAME", help="text, markdown or json.")] = "text",
    config: flags.Config = None,
    kubernetes_version: flags.KubernetesVersion = None,
    karpenter_version: flags.KarpenterVersion = None,
    values: flags.Values = None,
    colour: flags.Colour = "auto",
) -> None:
    """Show the node that each pool and node group would boot.

    Each value says where it came from. A `?` marks one that is unknown, or only a guess.
    """
    from nodevet.describe.nodes.survey import survey

    flags.one_of("format", format, ("text", "markdown", "json"))
    style = flags.style_of(colour)
    request = flags.request_of(
        paths, config, kubernetes_version, karpenter_version, None, None, values
    )
    with progress_bar() as progress:
        found = survey(Workspace(request, progress))
    writer = import_module(f"nodevet.describe.nodes.{format}_format")
    show(writer.render(found, style), as_utf8=format != "text")
    report_crashes(found.crashes)
    raise Exit(2 if found.crashes else 0)
