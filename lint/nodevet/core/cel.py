"""CEL expressions, through the optional cel-expr-python. It is imported on first use."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from nodevet.core.go_patterns import find_matches
from nodevet.core.patterns import regex

HOW_TO_INSTALL = "CEL needs the `cel` extra, so install nodevet with it (Python 3.11 to 3.14)"

Functions = tuple[tuple[str, Callable[[Any], Any]], ...]
Predicates = tuple[tuple[str, Callable[[Any, str], bool]], ...]

_STATUS_CODE = regex(r"^[A-Z_]+: (?:ERROR: <input>:)?| \[[A-Z_]+\]$")


class CelError(Exception):
    """An expression does not compile, or fails on its data. The message is one line."""


class CelMissingError(CelError):
    """The `cel` extra is not installed."""


class CelLimitError(CelError):
    """The library gave up, as on too many iterations: nothing is known of the result."""


class Program:
    def __init__(self, expression: Any) -> None:
        self._expression = expression

    @property
    def serialized(self) -> bytes:
        """A `google.protobuf.Any` that holds the `cel.expr.CheckedExpr`."""
        return bytes(self._expression.serialize())

    @property
    def may_be_boolean(self) -> bool:
        return self._expression.return_type().name() in ("BOOL", "DYN")

    def evaluate(self, variables: Mapping[str, Any]) -> Any:
        """Return the result as plain data. An error's message may quote the data."""
        return self.evaluate_with_type(variables)[0]

    def evaluate_with_type(self, variables: Mapping[str, Any]) -> tuple[Any, str]:
        try:
            result = self._expression.eval(data=variables)
        except RuntimeError as error:
            raise CelLimitError(_first_line(error)) from error
        if (kind := result.type().name()) == "ERROR":
            raise CelError(_first_line(result.plain_value()))
        return result.plain_value(), kind


def compile_expression(
    source: str, variables: tuple[str, ...], functions: Functions = (), predicates: Predicates = ()
) -> Program:
    """Compile with untyped variables, and any more `functions` of one text or number.

    `predicates` are methods of a text or a list that take a text.
    The string, list, math, optional and binding extensions are on, with Kubernetes' `find` and
    `findAll`. Raises CelMissingError without the extra, and CelError on a bad expression.
    """
    try:
        return Program(_environment(variables, functions, predicates).compile(source))
    except ImportError as error:
        raise CelMissingError(HOW_TO_INSTALL) from error
    except RuntimeError as error:
        raise CelError(_first_line(error)) from error


@cache
def _environment(variables: tuple[str, ...], functions: Functions, predicates: Predicates) -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_bindings, ext_lists, ext_math, ext_optional, ext_strings

    text, types = cel.Type.STRING, cel.Type

    def method(name: str, result: Any, body: Callable[[str, str], Any]) -> Any:
        return cel.FunctionDecl(name, [cel.Overload(name, result, [text, text], True, body)])

    def function(name: str, body: Callable[[Any], Any]) -> Any:
        takes = (text, types.INT, types.UINT, types.DOUBLE)  # a DYN parameter matches nothing
        overloads = [cel.Overload(f"{name}_{t.name()}", types.DYN, [t], False, body) for t in takes]
        return cel.FunctionDecl(name, overloads)

    def predicate(name: str, body: Callable[[Any, str], bool]) -> Any:
        overloads = [
            cel.Overload(f"{name}_{number}", types.BOOL, [owner, text], True, body)
            for number, owner in enumerate((text, types.LIST))
        ]
        return cel.FunctionDecl(name, overloads)

    return cel.NewEnv(
        variables=dict.fromkeys(variables, types.DYN),
        extensions=[
            ext_bindings.ExtBindings(),
            ext_lists.ExtLists(),
            ext_math.ExtMath(),
            ext_optional.ExtOptional(),
            ext_strings.ExtStrings(),
        ],
        functions=[
            method("find", text, lambda value, pattern: next(iter(_find_all(value, pattern)), "")),
            method("findAll", types.List(text), _find_all),
            *(function(name, body) for name, body in functions),
            *(predicate(name, body) for name, body in predicates),
        ],
    )


def _find_all(text: str, pattern: str) -> list[str]:
    if (found := find_matches(pattern, text)) is None:
        raise ValueError("the pattern is not a regular expression")
    return [match[0] for match in found]


def _first_line(error: object) -> str:
    return _STATUS_CODE.sub("", str(error).partition("\n")[0])
