"""Output formats. Each is a module `<name>_format` with `render(outcome, style)`."""

from importlib import import_module

from nodevet.engine.outcome import Outcome
from nodevet.report.style import Style

FORMATS = ("text", "json", "sarif", "github", "gitlab", "junit", "markdown")


def render(format: str, outcome: Outcome, style: Style) -> str:
    report: str = import_module(f"nodevet.report.{format}_format").render(outcome, style)
    return report
