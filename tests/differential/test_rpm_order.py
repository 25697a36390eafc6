"""Compares our order of package versions with rpm's own."""

import csv
import random
import shutil
import subprocess
from itertools import combinations

import pytest

from nodevet.core.facts import bundled_text
from nodevet.resolve.inventory.ordering import compare_rpm, parse_build, rpm_order

pytestmark = pytest.mark.skipif(not shutil.which("rpm"), reason="there is no rpm")

COMPARE = """%{{lua:
for line in io.lines("{path}") do
  local first, second = line:match("(%S+) (%S+)")
  print(rpm.vercmp(first, second) .. " ")
end}}"""


def disagreements(pairs, ours, tmp_path):
    path = tmp_path / "pairs"
    path.write_text("".join(f"{first} {second}\n" for first, second in pairs))
    printed = subprocess.check_output(["rpm", "--eval", COMPARE.format(path=path)], text=True)
    theirs = map(int, printed.split())
    print(f"{len(pairs):,} pairs")
    return [pair for pair, order in zip(pairs, theirs, strict=True) if ours(*pair) != order]


def test_every_pair_of_a_components_packages_in_the_table(tmp_path):
    rows = list(csv.DictReader(bundled_text("facts/eks-amis.csv").splitlines()))
    columns = ({row[name] for row in rows} for name in ("containerd", "runc", "kernel"))
    packages = (sorted(one for one in column if ".amzn" in one) for column in columns)
    pairs = [pair for versions in packages for pair in combinations(versions, 2)]

    def ours(first, second):
        return rpm_order(parse_build(first), parse_build(second))

    assert disagreements(pairs, ours, tmp_path) == []


def test_generated_releases(tmp_path):
    choose = random.Random(0)
    pieces = ["0", "1", "01", "2", "10", "amzn", "eks", "a", "B", "rc", ".", ".", "_", "+", "~"]

    def more():
        return "".join(choose.choices(pieces, k=choose.randint(0, 4)))

    stems = ["1" + more() for _ in range(20_000)]
    pairs = [(stem + more(), stem + more()) for stem in stems]
    assert disagreements(pairs, compare_rpm, tmp_path) == []
