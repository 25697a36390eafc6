"""Reads the tables and schemas that are bundled in `nodevet_schemas`."""

import json
import os
from functools import cache
from typing import Any

import nodevet_schemas

# Not importlib.resources: importing it costs more than reading most tables.
_HOME = os.path.dirname(nodevet_schemas.__file__)


def bundled_text(name: str) -> str:
    """Return a file by its POSIX path in the package."""
    with open(os.path.join(_HOME, name), encoding="utf-8") as file:
        return file.read()


@cache
def bundled_json(name: str) -> Any:
    """Return shared data: do not change it."""
    return json.loads(bundled_text(name))
