"""The entry of a pre-commit configuration that runs this nodevet, and that a team can commit."""

import json
import re
from importlib.metadata import distributions
from typing import Any
from urllib.parse import urlsplit

import yaml

from nodevet.core.facts import bundled_text

Entry = dict[str, Any]

COMMAND_KEY = "nodevet.command"
# The first release named a GitHub account that is not ours. Git reads this pattern too.
UNOWNED = r"""(github[.]com[/:]|uses: *["']?)nodevet/"""

_ENVIRONMENT_KEYS = ("additional_dependencies", "language_version")


def is_unowned(address: str | None) -> bool:
    return bool(re.search(UNOWNED, address or "", re.IGNORECASE))


def hook_entry(hooks: list[Entry]) -> Entry:
    if source := _git_source():
        return source | {"hooks": hooks}
    local = local_hooks()
    kept = ({key: one[key] for key in one if key not in _ENVIRONMENT_KEYS} for one in hooks)
    return {"repo": "local", "hooks": [local.get(str(one.get("id")), {}) | one for one in kept]}


def renewed(hook: Entry) -> Entry:
    """Return a local hook in today's form, with its options. A user's own command is left alone."""
    today = local_hooks().get(str(hook.get("id")))
    if today and str(hook.get("entry")).split() == today["entry"].replace(" --hook", "").split():
        return today | hook | {"entry": today["entry"]}
    return hook


def local_hooks() -> dict[str, Entry]:
    return {hook["id"]: hook for hook in yaml.safe_load(bundled_text("local-hooks.yaml"))}


def _git_source() -> Entry | None:
    """The URL and commit that the installer recorded (PEP 610), if other machines can use them."""
    records = (one.read_text("direct_url.json") for one in distributions(name="nodevet"))
    record = json.loads(next(records, None) or "{}")
    url, commit = urlsplit(record.get("url", "")), record.get("vcs_info", {})
    if commit.get("vcs") != "git" or url.scheme == "file" or "subdirectory" in record:
        return None
    user, _, host = url.netloc.rpartition("@")  # any user but `git` is one person's, or a secret
    address = url._replace(netloc=f"git@{host}" if user == "git" else host).geturl()
    return None if is_unowned(address) else {"repo": address, "rev": commit["commit_id"]}


def as_block(entry: Entry) -> str:
    return yaml.dump(entry, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(yaml.SafeDumper):
    """Indents lists and keeps lines short, or the file would fail a team's yamllint hook."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)
