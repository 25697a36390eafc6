"""The EKS AMIs, from the changelog and tags of awslabs/amazon-eks-ami."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from html.parser import HTMLParser
from pathlib import Path

from tools.refresh.tables import Row, SourceError, git, numbers

# Older entries are irregular prose, so their rows are kept as they are.
_FIRST_WITH_TABLES = "v20231106"
_HEADING = re.compile(r"^#+ (?:\[(\w+)\] )?AMI Release (v[0-9]{8})\b", re.MULTILINE)
_MINOR = re.compile(r"<summary><b>Kubernetes (1\.[0-9]+)</b></summary>(.*?)</details>", re.DOTALL)
_GPU_KERNEL = re.compile(r"^> - Kubernetes (1\.[0-9]+) and (below|above): `([^`]+)`", re.MULTILINE)
_AL2_TYPES = {
    "AL2_x86_64": "x86_64-standard",
    "AL2_x86_64_GPU": "x86_64-gpu",
    "AL2_ARM_64": "arm64-standard",
}
_COLUMNS = {
    "containerd": "containerd",
    "runc": "runc",
    "docker": "docker",
    "nvidia-driver-latest-dkms": "nvidia_driver",
    "kmod-nvidia-latest-dkms": "nvidia_driver",
    "nvidia-container-toolkit": "nvidia_toolkit",
}


def rebuilt(checkout: Path, before: list[Row]) -> list[Row]:
    releases: dict[str, list[Row]] = defaultdict(list)
    for row in before:
        releases[row["release"]].append(row)
    _, *pieces = _HEADING.split((checkout / "CHANGELOG.md").read_text(encoding="utf-8"))
    if not pieces:
        raise SourceError(f"{checkout}/CHANGELOG.md has no heading `AMI Release vYYYYMMDD`")
    for mark, release, entry in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if release >= _FIRST_WITH_TABLES:
            # Not every recall is marked in the changelog, so one that the table knows is kept.
            status = (mark or "").lower() or next((r["status"] for r in releases[release]), "")
            common = _bare(release, "changelog") | {"status": status}
            releases[release] = [common | row for row in _rows(entry)] or [common]
    oldest = min(releases)
    for tag in git(checkout, "tag", "--list", "v20" + "[0-9]" * 6):
        if tag > oldest and not releases[tag]:
            releases[tag] = [_bare(tag, "tag")]
    return [row for release in sorted(releases) for row in releases[release]]


def _bare(release: str, source: str) -> Row:
    return {"release": release, "date": str(date.fromisoformat(release[1:])), "source": source}


def _rows(entry: str) -> Iterator[Row]:
    for minor, details in sorted(_MINOR.findall(entry), key=lambda pair: numbers(pair[0])):
        kubelet = re.search(r">(1\.[0-9]+\.[0-9]+)-[0-9]{8}<", details)
        if kubelet is None:
            raise SourceError(f"no release version under `Kubernetes {minor}` in CHANGELOG.md")
        alike: dict[tuple[str, tuple[tuple[str, str], ...]], list[str]] = defaultdict(list)
        for ami_type, packages in _packages_by_type(details, _gpu_kernel(entry, minor)).items():
            family, variant = _family_and_variant(ami_type)
            alike[family, tuple(sorted(packages.items()))].append(variant)
        for (family, cells), variants in sorted(alike.items(), key=lambda p: (p[0][0], min(p[1]))):
            yield dict(cells) | {
                "kubernetes": minor,
                "family": family,
                "variants": " ".join(sorted(variants)),
                "kubelet": kubelet[1],
                "cgroup": "1" if family == "al2" else "2",
            }


def _gpu_kernel(entry: str, minor: str) -> str | None:
    for limit, side, kernel in _GPU_KERNEL.findall(entry):
        if limit == minor or (numbers(minor) < numbers(limit)) == (side == "below"):
            return str(kernel)
    return None


def _packages_by_type(details: str, gpu_kernel: str | None) -> dict[str, Row]:
    reader = _TableReader()
    reader.feed(details)
    by_type: dict[str, Row] = defaultdict(dict)
    for header, *lines in (table for table in reader.tables if table[0][0] == "Package"):
        for package, *versions in lines:
            is_kernel = re.fullmatch(r"kernel(?:[0-9]+\.[0-9]+)?", package)
            column = "kernel" if is_kernel else _COLUMNS.get(package)
            for ami_type, version in zip(header[1:], versions, strict=False):
                if column and version[:1].isdigit():
                    by_type[ami_type][column] = version
    if shared := by_type.pop("Version", None):  # one column for all, with the exceptions in a note
        plain = {name: version for name, version in shared.items() if "nvidia" not in name}
        gpu = shared | ({"kernel": gpu_kernel} if gpu_kernel else {})
        return {"AL2_x86_64": plain, "AL2_ARM_64": plain, "AL2_x86_64_GPU": gpu}
    return by_type


def _family_and_variant(ami_type: str) -> tuple[str, str]:
    if ami_type in _AL2_TYPES:
        return "al2", _AL2_TYPES[ami_type]
    match = re.fullmatch(r"AL2023_(x86_64|ARM_64)_(STANDARD|NVIDIA|NEURON)", ami_type)
    if match is None:
        raise SourceError(f"CHANGELOG.md has the unknown AMI type {ami_type}")
    return "al2023", f"{match[1].replace('ARM_64', 'arm64')}-{match[2].lower()}"


class _TableReader(HTMLParser):
    """Repeats a cell for each column that it spans. Rows need not be closed."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[list[str]]] = []
        self._span = 0
        self._text = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self.tables.append([])
        elif tag == "tr" and self.tables[-1][-1:] != [[]]:
            self.tables[-1].append([])
        elif tag in ("td", "th"):
            self._span, self._text = int(dict(attrs).get("colspan") or 1), ""

    def handle_data(self, data: str) -> None:
        self._text += data

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th"):
            self.tables[-1][-1] += [self._text.strip()] * self._span
