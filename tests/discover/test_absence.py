import pytest

from nodevet.discover.absence import is_gone
from tests.support.expanding import project_in
from tests.support.running import write_files


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a/other.yaml": ""}, True),
        ({".gitignore": "/b\n*.tgz"}, True),
        ({".gitignore": "_*"}, True),
        ({"a/b/c.yaml": ""}, False),
        ({".gitignore": "a/"}, False),
        ({".gitignore": "a/b/*"}, False),
        ({"a/.gitignore": "/b"}, False),
        ({".gitmodules": '[submodule "x"]\n\tpath = a\n'}, False),
    ],
)
def test_only_what_nothing_can_supply_is_gone(tmp_path, files, expected):
    write_files(tmp_path, files)
    assert is_gone(project_in(tmp_path), "a/b") is expected
