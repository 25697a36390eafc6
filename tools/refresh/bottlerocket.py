"""Bottlerocket's releases, from bottlerocket-os/bottlerocket-project-website."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import yaml

from tools.refresh.tables import Row, SourceError, git, numbers


def rebuilt(checkout: Path, before: list[Row]) -> list[Row]:
    """Rows that were read from Bottlerocket's own tags are more exact, and are kept."""
    releases: dict[str, list[Row]] = defaultdict(list)
    for row in before:
        releases[row["release"]].append(row)
    folders = [*checkout.glob("content/en/os/*.x/version-information/packages/[0-9]*")]
    if not folders:
        raise SourceError(f"{checkout} has no package lists under content/en/os")
    for folder in folders:
        release = f"v{folder.name}"
        known = releases[release][0] if releases[release] else {}
        if known.get("source") != "tag":
            common = {name: known.get(name, "") for name in ("date", "status")}
            common |= {"release": release, "source": "website"}
            if not common["date"]:
                common["documented"] = _first_committed(checkout, folder)
            releases[release] = [common | row for row in _rows(checkout, folder)]
    return [row for release in sorted(releases, key=numbers) for row in releases[release]]


def _first_committed(checkout: Path, folder: Path) -> str:
    days = git(checkout, "log", "--format=%cs", "--", str(folder.relative_to(checkout)))
    return min(days, default="")


def _rows(checkout: Path, folder: Path) -> Iterator[Row]:
    packages = _packages(folder)
    variants = checkout / "data/variants" / folder.parents[2].name
    paths = sorted(variants.glob("aws-k8s-*.toml"), key=lambda path: path.stem)
    if not paths:
        raise SourceError(f"{variants} has no aws-k8s variant")
    for path in paths:
        manifest = tomllib.loads(path.read_text(encoding="utf-8"))
        build = manifest["package"]["metadata"]["build-variant"]
        included, minor = build["included-packages"], path.stem.split("-")[2]
        is_v1 = "systemd.unified_cgroup_hierarchy=0" in build.get("kernel-parameters", ())
        containerd = _first(included, r"containerd-[0-9.]+") or "containerd-1.7"
        row = {
            "kubernetes": minor,
            "variant": path.stem,
            "kubelet": packages.get(f"kubernetes-{minor}", ""),
            "containerd": packages.get(containerd) or packages.get("containerd", ""),
            "runc": packages.get("runc", ""),
            "kernel": packages.get(_first(included, r"kernel-[0-9.]+"), ""),
            "cgroup": "1" if is_v1 else "2",
        }
        if module := _first(included, r"kmod-[0-9.]+-nvidia(?:-r[0-9]+)?"):
            row["nvidia_driver"] = _driver(checkout / "data/nvidia" / folder.name, module)
            row["nvidia_toolkit"] = packages.get("nvidia-container-toolkit", "")
        yield row


def _packages(folder: Path) -> dict[str, str]:
    versions = {}
    for page in sorted(folder.glob("[!_]*.markdown")):
        _, mark, rest = page.read_text(encoding="utf-8").partition("---\n")
        if not mark:
            raise SourceError(f"{page} has no YAML front matter")
        front_matter = rest.partition("\n---")[0]
        for entry in yaml.load(front_matter, yaml.BaseLoader).get("packages") or ():
            versions[entry["package"]] = entry.get("version", "")
    return versions


def _first(names: list[str], prefix: str) -> str:
    return next((match[0] for name in names if (match := re.match(prefix, name))), "")


def _driver(folder: Path, module: str) -> str:
    path = folder / f"{module}.toml"
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    version = re.search(r"/tesla/([0-9][0-9.]+)/", text)
    return version[1] if version else ""
