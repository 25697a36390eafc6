import csv

import pytest

from nodevet.core.facts import bundled_text
from nodevet.resolve.inventory.advisories import COMPONENTS
from nodevet.resolve.inventory.ordering import parse_build
from nodevet.resolve.inventory.releases import sort_key


@pytest.mark.parametrize("name", ["eks-amis", "bottlerocket"])
def test_a_table_is_what_its_quick_reader_takes_it_for(name):
    text = bundled_text(f"facts/{name}.csv")
    rows = list(csv.DictReader(text.splitlines()))
    releases = [row["release"] for row in rows]
    assert '"' not in text
    assert releases == sorted(releases, key=sort_key)
    versions = {row.get(component) for row in rows for component in COMPONENTS} - {"", None}
    assert [one for one in versions if parse_build(one) is None] == []
