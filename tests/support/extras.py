"""Marks for tests that need an optional part of nodevet."""

from importlib.util import find_spec

import pytest

needs_cel = pytest.mark.skipif(not find_spec("cel_expr_python"), reason="there is no CEL extra")
