import pytest

from nodevet.core.globs import glob_matcher

PATHS = [".a.yaml", "a.yaml", "b.yml", "x/a.yaml", "x/y/a.yaml"]


@pytest.mark.parametrize(
    ("dialect", "pattern", "expected"),
    [
        ("terraform", "*.yaml", [".a.yaml", "a.yaml"]),
        ("terraform", "**.yaml", [".a.yaml", "a.yaml"]),
        ("terraform", "x/**/a.yaml", ["x/a.yaml", "x/y/a.yaml"]),
        ("terraform", "x/**", ["x/a.yaml", "x/y/a.yaml"]),
        ("terraform", "[^a].{yaml,yml}", ["b.yml"]),
        ("terraform", "{a..b}.yml", []),
        ("helm", "x/*", ["x/a.yaml"]),
        ("helm", "x/**.yaml", ["x/a.yaml", "x/y/a.yaml"]),
        ("helm", "**", PATHS),
        ("helm", "{x/**,b.*}", ["b.yml", "x/a.yaml", "x/y/a.yaml"]),
        ("helm", "A.yaml", []),
        ("argo", "x/*", ["x/a.yaml", "x/y/a.yaml"]),
        ("argo", "{*.yml}", ["b.yml"]),
        ("argo", "{a,b}.{yaml,yml}", ["a.yaml", "b.yml"]),
    ],
)
def test_each_tool_keeps_its_dialect(dialect, pattern, expected):
    assert list(filter(glob_matcher(pattern, dialect), PATHS)) == expected


def test_a_glob_with_endless_alternatives_is_refused():
    with pytest.raises(ValueError, match="alternatives"):
        glob_matcher("{a,b}" * 40, "terraform")
