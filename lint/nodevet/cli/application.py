"""The commands, and the one place where a failure becomes a line and an exit status."""

import sys
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from nodevet import __version__
from nodevet.cli.streams import complain, report_crashes, show, tell
from nodevet.core.diagnostics import Crash
from nodevet.core.errors import RunError, unknown
from nodevet.core.limits import ScanLimitError

# Each command is the function of its name in one of these modules. Only the one in use is loaded.
_MODULES = {
    "check": "check",
    "baseline": "adopt",
    "nodes": "describe",
    "diff": "describe",
    "rules": "rules",
    "explain": "rules",
    "init": "adopt",
}


class _Command(TyperCommand):
    def get_help_option(self, ctx: Any) -> Any:
        return _showing_help(super().get_help_option(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        from nodevet.cli.passed_files import with_files_marked

        return super().parse_args(ctx, with_files_marked(ctx.info_name, args))


class _Commands(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        return _showing_help(super().get_help_option(ctx))

    def main(self, *arguments: Any, **options: Any) -> NoReturn:
        options["standalone_mode"] = False
        try:
            sys.exit(super().main(*arguments, **options) or 0)
        except (RunError, ScanLimitError) as error:
            complain(str(error))
        except typer.TyperException as error:
            complain(_usage_fault(error))
        except Exception as error:
            report_crashes([Crash("running the command", error)])
        sys.exit(2)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in _MODULES:
            raise RunError(unknown("command", args[0], _MODULES))
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        alone = typer.Typer(add_completion=False, rich_markup_mode=None)
        module = import_module(f"nodevet.cli.{_MODULES[cmd_name]}")
        alone.command(cls=_Command)(getattr(module, cmd_name))
        return typer.main.get_command(alone)


def _showing_help(option: Any) -> Any:
    """Typer would print it by itself, and take a full disk or a closed pipe for a failure."""

    def show_help(context: typer.Context, _: object, is_asked_for: bool) -> None:
        if is_asked_for:
            show(f"{context.get_help()}\n")
            raise typer.Exit

    option.callback = show_help
    return option


def _usage_fault(error: Any) -> str:
    if not hasattr(error, "possibilities"):
        message: str = " ".join(error.format_message().split()).rstrip(".")
        return message[:1].lower() + message[1:]
    context = error.ctx
    flags = [flag for one in context.command.get_params(context) for flag in one.opts]
    known = [flag for flag in flags if flag.startswith("--")]
    return unknown("flag", error.option_name, known, f"`{context.command_path} --help` lists them")


app = typer.Typer(
    name="nodevet",
    cls=_Commands,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `nodevet check`. The manual is in docs/, in nodevet's source.",
)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and the date of the bundled data.")
    ] = False,
) -> None:
    """Find the changes in Git that break Karpenter and EKS nodes, before merge."""
    if version:
        from nodevet.resolve.inventory.lifecycle import data_date

        show(f"nodevet {__version__} (data of {data_date()})\n")
        raise typer.Exit
    if context.invoked_subcommand is None:
        tell(f"{context.get_help()}\n")
        raise typer.Exit(2)
