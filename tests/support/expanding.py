"""Expands real files, for tests that look at bundles and not at findings."""

from nodevet.core.diagnostics import Diagnostics
from nodevet.discover.listing import list_files
from nodevet.discover.project import Project
from nodevet.discover.stores import DiskStore
from nodevet.expand.pipeline import expand
from tests.support.running import write_files


def project_in(folder):
    diagnostics = Diagnostics()
    return Project(DiskStore(folder, list_files(folder, [folder], diagnostics)), diagnostics)


def expanded(folder, files):
    write_files(folder, files)
    expansion = expand(project_in(folder))
    for crash in expansion.diagnostics.crashes:
        raise crash.error
    return expansion


def releases_of(expansion):
    return [one for bundle in expansion.bundles if not bundle.parent for one in bundle.releases]


def built(expansion, *path):
    """Map each bundle's name to the value at a path, in each of its objects that has one."""
    return {
        bundle.name: [
            value.plain() for one in bundle.documents if (value := one.root.get(*path)).present
        ]
        for bundle in expansion.bundles
    }


def reasons(expansion):
    return [f"{path}: {reason}" for path, reason in expansion.diagnostics.skipped]
