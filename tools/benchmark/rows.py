"""The rows of the table in docs/performance.md: an input, what it is held against, a target."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tools.benchmark import charts, growth, manifests, terraform
from tools.benchmark.repository import Repository
from tools.benchmark.timing import CONFTEST, FLOOR, Command, Cost, side_by_side, verified

HEADER = "| Input | nodevet | Beside | Ratio | Target | Met |\n|---|---|---|---|---|---|"
PEERS = {"floor": FLOOR, "conftest": CONFTEST}
MAX_MEBIBYTES = 300
GROWTH = 10
MAX_GROWTH = 12  # linear, with room for noise
SHORT_RUN_FACTOR = 3  # short runs are noisier, so they get more rounds


class Shape(NamedTuple):
    title: str
    write: Callable[[Repository, int], None]
    size: int


SHAPES = {
    "charts": Shape("charts", charts.write_charts, 45),
    "terraform": Shape("Terraform roots", terraform.write_terraform, 250),
    "one": Shape("class with user data", manifests.write_classes, 1),
    "mixed": Shape("mixed files", manifests.write_mixed, 5000),
    "dense": Shape("Karpenter files", manifests.write_dense, 2000),
    "overlays": Shape("overlays", growth.write_overlays, 200),
    "releases": Shape("releases", growth.write_releases, 200),
    "tfvars": Shape("tfvars files", growth.write_tfvars, 50),
    "user-data": Shape("lines of user data", growth.write_user_data, 1200),
}
# One belongs to nothing. The others belong to a chart or a root that has no bearing on nodes.
LOOSE_FILE = "mkdocs.yaml"
UNRELATED = {
    "charts": "charts/search-001/charts/store/templates/primary/service.yaml",
    "terraform": "accounts/search-001/network.tf",
}


class Row(NamedTuple):
    title: str
    ours: Cost
    beside: str
    other: Cost
    target: float
    max_mebibytes: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours.seconds / self.other.seconds

    @property
    def met(self) -> bool:
        fits = self.max_mebibytes is None or self.ours.mebibytes < self.max_mebibytes
        return fits and self.ratio <= self.target

    def __str__(self) -> str:
        memory = "" if self.max_mebibytes is None else f", {self.max_mebibytes:.0f} MiB"
        return (
            f"| {self.title} | {self.ours.seconds:.2f} s, {self.ours.mebibytes:.0f} MiB "
            f"| {self.beside}: {self.other.seconds:.2f} s | {self.ratio:.2f} "
            f"| {self.target:g}{memory} | {'yes' if self.met else 'no'} |"
        )


@dataclass(frozen=True)
class Benchmark:
    nodevet: Sequence[str]
    work: Path
    rounds: int
    seed: int
    repositories: Sequence[Path]

    def write(self, shape: str, count: int, suffix: str = "") -> Repository:
        repo = Repository(self.work / f"{shape}-{count}{suffix}", self.seed)
        SHAPES[shape].write(repo, count)
        return repo

    def check(self, folder: Path, *arguments: str) -> Command:
        return Command([*self.nodevet, "check", *arguments], folder)

    def whole_scan(self, repo: Repository) -> Command:
        return verified(self.check(repo.folder, "."), repo.planted)

    def against_peer(self, shape: str, peer: str, target: float) -> Iterator[Row]:
        title, _, count = SHAPES[shape]
        repo = self.write(shape, count)
        rounds = self.rounds * (SHORT_RUN_FACTOR if count == 1 else 1)
        ours, other = side_by_side(rounds, self.whole_scan(repo), Command(PEERS[peer], repo.folder))
        yield Row(f"{count:,} {title}", ours, peer, other, target)

    def unrelated(self) -> Iterator[Row]:
        for shape, member in UNRELATED.items():
            title, _, count = SHAPES[shape]
            repo = self.write(shape, count, "-named")
            repo.write(LOOSE_FILE, "site_name: Platform\n")
            commit(repo.folder)  # without Git, the project would be the named file's folder
            # A scan that ignored what it is given would be the fastest of all.
            paths = sorted(path for _, path in repo.planted)
            verified(self.check(repo.folder, *paths), repo.planted)
            scans = (self.check(repo.folder, path) for path in (LOOSE_FILE, member))
            *costs, floor = side_by_side(self.rounds, *scans, Command(FLOOR, repo.folder))
            for place, cost in zip(("beside", "inside one of"), costs, strict=True):
                yield Row(f"An unrelated file {place} {count} {title}", cost, "floor", floor, 3)

    def since(self) -> Iterator[Row]:
        for shape in UNRELATED:
            title, _, count = SHAPES[shape]
            repo = self.write(shape, count, "-committed")
            commit(repo.folder)
            scan = self.check(repo.folder, ".", "--since", "HEAD")
            ours, plain = side_by_side(self.rounds, scan, self.whole_scan(repo))
            yield Row(f"`--since HEAD` on {count} {title}", ours, "plain check", plain, 1.2)

    def real(self) -> Iterator[Row]:
        for folder in self.repositories:
            scan, floor = self.check(folder, "."), Command(FLOOR, folder)
            floor.run()  # brings the files into the page cache
            ours, other = side_by_side(self.rounds, scan, floor)
            yield Row(folder.name, ours, "floor", other, 20, MAX_MEBIBYTES)

    def growth(self, shape: str) -> Iterator[Row]:
        """The cost of the smallest project is taken off, as start-up would hide faster growth."""
        title, _, count = SHAPES[shape]
        scans = (self.whole_scan(self.write(shape, size)) for size in (count * GROWTH, count, 1))
        large, usual, start = side_by_side(self.rounds, *scans)
        yield Row(
            f"{count * GROWTH:,} {title}, less start-up",
            large._replace(seconds=large.seconds - start.seconds),
            f"{count:,}",
            usual._replace(seconds=max(usual.seconds - start.seconds, 0.001)),
            MAX_GROWTH,
            start.mebibytes + MAX_GROWTH * max(usual.mebibytes - start.mebibytes, 1),
        )


def commit(folder: Path) -> None:
    git = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    committing = ["commit", "-q", "--allow-empty", "--no-verify", "--no-gpg-sign", "-m", "Inputs"]
    for arguments in (["init", "-q"], ["add", "."], committing):
        subprocess.run([*git, *arguments], cwd=folder, check=True)


AGAINST_PEERS = {
    "charts": ("floor", 10),
    "terraform": ("conftest", 0.35),
    "one": ("floor", 2),
    "mixed": ("conftest", 0.18),
    "dense": ("conftest", 1.8),
}
ROWS: dict[str, Callable[[Benchmark], Iterator[Row]]] = {
    **{
        shape: partial(Benchmark.against_peer, shape=shape, peer=peer, target=target)
        for shape, (peer, target) in AGAINST_PEERS.items()
    },
    "unrelated": Benchmark.unrelated,
    "since": Benchmark.since,
    "real": Benchmark.real,
    **{
        f"growth-{shape}": partial(Benchmark.growth, shape=shape)
        for shape in SHAPES
        if shape != "one"
    },
}
