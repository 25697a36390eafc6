"""What is fuzzed: which files are damaged, and which code steers the fuzzer."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import nodevet

if TYPE_CHECKING:  # nothing that atheris is to instrument may be loaded yet
    from tools.fuzz.projects import Files

_SOURCE = Path(nodevet.__file__).parent
_LONGEST_WORD = 40


class Target(NamedTuple):
    takes: str  # a pattern that a file's path, a line break and its text must hold
    code: str  # modules and packages below `nodevet`

    def paths_in(self, files: Files) -> list[str]:
        return [path for path, text in files.items() if re.search(self.takes, f"{path}\n{text}")]

    def seeds_among(self, projects: Iterable[Files]) -> list[Files]:
        return [files for files in projects if self.paths_in(files)]

    def modules(self) -> dict[str, Path]:
        found = {}
        for part in self.code.split():
            for path in (*_SOURCE.glob(f"{part}.py"), *sorted(_SOURCE.glob(f"{part}/**/*.py"))):
                found[".".join(path.relative_to(_SOURCE.parent).with_suffix("").parts)] = path
        return found

    def words(self) -> list[str]:
        """The short strings in its code: keywords, field names and functions."""
        trees = (ast.parse(path.read_bytes()) for path in self.modules().values())
        values = (n.value for tree in trees for n in ast.walk(tree) if isinstance(n, ast.Constant))
        texts = (value for value in values if isinstance(value, str))
        return sorted({text for text in texts if 0 < len(text) < _LONGEST_WORD and " " not in text})


TARGETS = {
    "yaml": Target(
        r"\A.*\.(ya?ml|json)\b(?s:.*)"
        r"(\$\{|%\{|\{\{|\{%|[ -][&*]\w|\n---|\"kind\"|Resources:|eksctl)",
        "read/yaml read/placeholders read/directives read/secrets core/text expand/manifests",
    ),
    "userdata": Target(
        r"userData: [|>]|#!/|\[Service\]|\[settings|#cloud-config",
        "read/userdata read/shell read/toml read/systemd resolve/boot resolve/inventory/packages",
    ),
    "gotemplate": Target(
        r"\A.*(templates/|values.*\.yaml|Chart\.yaml|helmfile)",
        "read/gotemplate core/go_patterns expand/helm expand/releases",
    ),
    "hcl": Target(
        r"\A(?!.*templates/_).*\.(tf|tfvars|tftpl|tpl|hcl)\b", "read/hcl expand/terraform"
    ),
    "karpenter": Target(
        r"kind: (NodePool|EC2NodeClass|Provisioner|NodeOverlay|PodDisruptionBudget|Deployment)",
        "resolve/disruption resolve/capacity resolve/validation resolve/pools core/units",
    ),
    "kustomize": Target(
        r"\A.*(kustomization|patch|overlay|\.nodevet|advisor)|fluxcd|argoproj|nodevet: ignore",
        "expand/gitops settings suppress resolve/inventory/advisories",
    ),
}
