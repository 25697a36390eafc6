"""`nodevet rules` and `nodevet explain`."""

from typing import Annotated

from typer import Argument, Option

from nodevet.check.registry import built_in_rules, unknown_rule
from nodevet.cli import flags
from nodevet.cli.streams import show
from nodevet.core.errors import RunError
from nodevet.engine.places import STDIN_ARGUMENT
from nodevet.engine.workspace import Request, Workspace
from nodevet.report.rule_pages import explanation, index_json, index_text


def rules(
    format: Annotated[str, Option(metavar="NAME", help="text or json.")] = "text",
    config: flags.Config = None,
    colour: flags.Colour = "auto",
) -> None:
    """List the rules."""
    style = flags.style_of(colour)
    # With no PATH on the disk, a working folder that lies in no project is not searched.
    known = Workspace(Request([STDIN_ARGUMENT], config)).rules.values()
    is_json = flags.one_of("format", format, ("text", "json")) == "json"
    show(index_json(known) if is_json else index_text(known, style))


def explain(
    rule: Annotated[str, Argument(metavar="RULE", help="An id from `nodevet rules`.")],
    config: flags.Config = None,
    colour: flags.Colour = "auto",
) -> None:
    """Show what a rule finds, why it matters, and examples."""
    style = flags.style_of(colour)
    known = built_in_rules()
    if rule not in known:  # only now, so that broken settings keep no one from the manual
        known = Workspace(Request(config=config)).rules
    if rule not in known:
        raise RunError(unknown_rule(rule, known))
    show(explanation(known[rule], style))
