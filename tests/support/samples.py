"""Small inputs with one known finding, for tests of what surrounds the rules."""

from tests.support.manifests import node_pool

TTL = "missing-node-ttl"
UPGRADE = "unpinned-package-upgrade"


def immortal_pool(name="web", *, comment=""):
    """A pool with a `missing-node-ttl` warning on line 14, at `Never`."""
    return node_pool(name, template=f"expireAfter: Never{comment}")


def mortal_pool(name="web", *, ref="default"):
    return node_pool(name, ref=ref, template="expireAfter: 720h")


def repeated_key(line):
    """A pool in which `line` repeats a key, so that `duplicate-key` is reported on it."""
    return node_pool(spec=f"{line}\n{line}")
