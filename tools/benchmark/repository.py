"""What the writers of the benchmark's seeded inputs share."""

from pathlib import Path
from random import Random
from string import Template

TEAMS = ("payments", "search", "identity", "media", "billing", "ingest", "risk")
ROLES = ("api", "worker", "gateway", "indexer", "mailer", "reports", "sync", "audit", "cache")
STAGES = ("dev", "staging", "prod")
PINNED_IMAGE = "al2023@v20251103"
HARMLESS_COMMAND = "mkdir -p /data"


class Form(Template):
    """Text with `@@name` or `@@{name}` gaps, since Helm and Terraform use `$` and braces."""

    delimiter = "@@"


class Repository:
    """A folder being written, and the findings, as rule and path, that a scan must report."""

    def __init__(self, folder: Path, seed: int) -> None:
        self.folder = folder
        self.rng = Random(seed)
        self.planted: set[tuple[str, str]] = set()

    def write(self, path: str, form: str, **gaps: object) -> None:
        location = self.folder / path
        location.parent.mkdir(parents=True, exist_ok=True)
        location.write_bytes(Form(form).substitute(gaps).encode())

    def plant(self, path: str, rule: str) -> None:
        self.planted.add((rule, path))

    def settings(self, count: int, line: str) -> str:
        """Return so many lines of a form with the gaps `key` and `value`."""
        peers = (self.rng.choice(TEAMS) for _ in range(count))
        return "\n".join(
            Form(line).substitute(
                key=f"{peer.upper()}_URL_{index}",
                value=f"http://{peer}.svc:{self.rng.randint(1024, 9999)}",
            )
            for index, peer in enumerate(peers)
        )
