"""Manifests that shell scripts hand to kubectl, and ClusterConfigs that they hand to eksctl."""

from __future__ import annotations

from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.expand.context import Shared

_HOLDS_OUR_OBJECT = regex(rb"""apiVersion\\?["']?\s*:\s*\\?["']?(?:karpenter\.|eksctl\.io/)""")


def expand_scripts(expansion: Shared) -> None:
    project = expansion.project
    for path in project.with_suffix("sh", "bash", ""):
        data = project.searchable(path)
        is_script = bool(names.suffix_of(path)) or data.startswith(b"#!")
        if is_script and _HOLDS_OUR_OBJECT.search(data) and path not in expansion.chart_templates:
            from nodevet.expand.scripts.bundles import add_script

            with expansion.diagnostics.surviving(f"reading {path}"):
                add_script(expansion, path)
