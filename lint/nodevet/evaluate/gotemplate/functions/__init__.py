"""The functions of Go, Sprig and Helm. Those that read the clock, chance or a cluster are left
out: like any other function that is not here, they give an unknown."""

from nodevet.evaluate.gotemplate.calls import FUNCTIONS
from nodevet.evaluate.gotemplate.functions import (  # noqa: F401 (importing registers them)
    dicts,
    encoding,
    lists,
    logic,
    numbers,
    patterns,
    semver,
    strings,
    templates,
    words,
)

__all__ = ["FUNCTIONS"]
