"""The command line."""

from __future__ import annotations

import sys
import traceback
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from nodevet.core.findings import Severity
from nodevet.core.source import SourceFile
from nodevet.core.versions import Version, Versions
from nodevet.discover.decoding import decode
from nodevet.discover.listing import project_root
from nodevet.engine.run import check_scan, scan_paths
from nodevet.report.json_format import render_json
from nodevet.resolve.scan import Givens

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback()
def _root() -> None:
    """Find the changes in Git that break Karpenter and EKS nodes."""


@app.command()
def check(
    paths: Annotated[list[Path] | None, typer.Argument()] = None,
    format: str = "json",
    today: str | None = None,
    kubernetes_version: str = "",
    karpenter_version: str = "",
    crd: Annotated[list[Path] | None, typer.Option()] = None,
    values: Annotated[list[Path] | None, typer.Option()] = None,
) -> None:
    """Check node configuration."""
    folder = Path.cwd()
    targets = [path.resolve() for path in paths or [folder]]
    root = project_root(targets, folder)

    def read(files: list[Path] | None) -> list[SourceFile]:
        return [decode(path.as_posix(), path.read_bytes()) for path in files or ()]

    versions = Versions(Version.parse(kubernetes_version), Version.parse(karpenter_version))
    givens = Givens(lambda _: versions, date.fromisoformat(today) if today else None, read(crd))
    outcome = check_scan(scan_paths(targets, folder, givens, read(values)), root, folder)
    sys.stdout.write(render_json(outcome))
    for crash in outcome.crashes:
        print(f"nodevet failed while {crash.activity}", file=sys.stderr)
        traceback.print_exception(crash.error)
    failed = any(result.severity >= Severity.WARNING for result in outcome.results)
    raise typer.Exit(2 if outcome.crashes else int(failed))


def main() -> None:
    app()
