"""The flags that several commands share. They are plain text, so that their faults read alike."""

import re
from collections.abc import Collection
from datetime import date
from typing import Annotated

from typer import Argument, Option

from nodevet.cli.streams import complain, terminal_style
from nodevet.core.errors import RunError, unknown
from nodevet.core.versions import Version, Versions
from nodevet.core.wording import quoted
from nodevet.engine.given_files import standard_input
from nodevet.engine.places import STDIN_ARGUMENT
from nodevet.engine.workspace import Request
from nodevet.report.style import Style
from nodevet.settings.reading import given_version

Paths = Annotated[
    list[str] | None,
    Argument(
        metavar="PATH",
        show_default=False,
        help="Files and folders to report on (default: .). The whole project is their context.",
    ),
]
Config = Annotated[
    str | None, Option(metavar="FILE", help="Settings to use instead of every .nodevet.yaml.")
]
_RUNS = "The version that the cluster runs."
Kubernetes = Annotated[str | None, Option("--kubernetes-version", metavar="X.Y", help=_RUNS)]
Karpenter = Annotated[str | None, Option("--karpenter-version", metavar="X.Y.Z", help=_RUNS)]
Today = Annotated[
    str | None,
    Option(metavar="YYYY-MM-DD|now", help="The day to judge ages by (default: that of the data)."),
]
Crd = Annotated[
    list[str] | None,
    Option(metavar="PATH", help="Karpenter CRDs to use instead of the bundled ones. Repeatable."),
]
Values = Annotated[
    list[str] | None, Option(metavar="FILE", help="Helm values to render charts with. Repeatable.")
]
Variables = Annotated[
    list[str] | None,
    Option("--var", metavar="NAME=VALUE", help="A value that CI would supply. Repeatable."),
]
Exact = Annotated[
    bool, Option("--exact", help="Compare with REV itself, not with its merge base with HEAD.")
]
Colour = Annotated[str, Option("--color", metavar="WHEN", help="auto, always or never.")]


def request_of(
    paths: list[str] | None,
    config: str | None,
    kubernetes: str | None,
    karpenter: str | None,
    today: str | None,
    crd: list[str] | None,
    values: list[str] | None,
    variables: list[str] | None,
) -> Request:
    versions = Versions(_version("kubernetes", kubernetes), _version("karpenter", karpenter))
    given = dict(map(_variable, variables or ()))
    request = Request(paths or (), config, versions, _day(today), crd or (), values or (), given)
    stdin = standard_input() if STDIN_ARGUMENT in request.paths else None
    return request._replace(stdin=stdin, warn=complain)


def one_of(what: str, written: str, choices: Collection[str]) -> str:
    if written not in choices:
        raise RunError(unknown(what, written, choices))
    return written


def style_of(colour: str) -> Style:
    return terminal_style(one_of("--color value", colour, ("auto", "always", "never")))


def ids_in(arguments: list[str] | None) -> list[str]:
    return [name for argument in arguments or () for name in argument.replace(",", " ").split()]


def _version(product: str, written: str | None) -> Version | None:
    try:
        return given_version(written, product) if written else None
    except ValueError as error:
        raise RunError(f"--{product}-version: {error}") from None


def _variable(written: str) -> tuple[str, str]:
    name, equals, value = written.partition("=")
    if not (equals and re.fullmatch(r"[A-Za-z_][\w.-]*", name)):
        raise RunError("--var: write NAME=VALUE, with a name such as `CLUSTER_NAME`")
    return name, value


def _day(written: str | None) -> date | None:
    if not written:
        return None
    try:
        return date.today() if written == "now" else date.fromisoformat(written)
    except ValueError:
        raise RunError(f"--today: {quoted(written)} is not YYYY-MM-DD or `now`") from None
