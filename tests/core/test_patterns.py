import pkgutil
import re
from importlib import import_module

import pytest

import nodevet
from nodevet.core.patterns import regex


def test_a_pattern_is_compiled_on_first_use_with_its_flags():
    broken = regex("(")
    with pytest.raises(re.error):
        broken.search("")
    assert regex("a.", re.IGNORECASE).findall("ab Ac") == ["ab", "Ac"]


def test_every_pattern_of_a_module_compiles():
    names = (one.name for one in pkgutil.walk_packages(nodevet.__path__, "nodevet."))
    modules = [import_module(name) for name in names if not name.endswith("__main__")]
    values = (value for module in modules for value in vars(module).values())
    patterns = [value for value in values if isinstance(value, type(regex("")))]
    assert len(patterns) > 50
    assert all(isinstance(one.groups, int) for one in patterns)
