"""Reads a settings file. Any fault in it ends the run: a typo must not switch a check off."""

import re
from collections.abc import Collection

from nodevet.check.registry import built_in_rules, unknown_rule
from nodevet.core.findings import Severity
from nodevet.core.source import SourceFile
from nodevet.core.text import Text
from nodevet.core.values import Value
from nodevet.core.versions import Version, Versions
from nodevet.core.wording import quoted
from nodevet.read.validation import fault_at, validate_against
from nodevet.read.yaml import read_yaml
from nodevet.settings.model import SEVERITIES, THRESHOLDS, Override, Patterns, Settings

SCHEMA = "settings.schema.json"
_FIRST_MINOR_ON_EKS = 10


def read_settings(file: SourceFile, folder: str = "") -> Settings:
    """`folder` is where its patterns count from, as a path in the project."""
    stream = read_yaml(Text.of(file), placeholders=False)
    if stream.problems:
        raise fault_at(stream.problems[0].span, stream.problems[0].cause)
    if len(stream.documents) > 1:
        raise fault_at(stream.documents[1].span, "settings are one YAML document, not several")
    root = stream.first
    if root.absent:
        return Settings()
    validate_against(SCHEMA, root, "setting")
    rule_ids = _rule_ids(root.get("policies"))
    overrides = [
        Override(_patterns(one.get("paths"), folder), _versions(one), _rules(one, rule_ids))
        for one in root.get("overrides").items
    ]
    return Settings(
        _patterns(root.get("exclude"), folder) if root.get("exclude").items else None,
        THRESHOLDS[root.get("fail-on").string or "warning"],
        _versions(root),
        _rules(root, rule_ids),
        overrides,
        root.get("advisories").items,
        root.get("policies").items,
        root.get("fail-on-skipped").boolean is True,
        # From the characters, as a shell would pass them.
        {name: one.text.value for name, one in root.get("vars").pairs() if one.text is not None},
    )


def given_version(written: str, product: str) -> Version:
    """Read a version from a flag or setting. Raises ValueError with the reason."""
    version = Version.parse(written)
    if product == "kubernetes" and (version is None or version.numbers[0] != 1):
        raise ValueError(f"{quoted(written)} is not a Kubernetes version, such as 1.34")
    if product == "kubernetes" and version and version.numbers[1] < _FIRST_MINOR_ON_EKS:
        raise ValueError(
            f'EKS never had Kubernetes {version}: if {version}0 is meant, write `"{version}0"`, '
            "as YAML drops the zero of a number"
        )
    if version is None:
        raise ValueError(f"{quoted(written)} is not a Karpenter version, such as 1.8.2")
    return Version(version.minor) if product == "kubernetes" else version


def _rule_ids(policies: Value) -> list[str]:
    ids = list(built_in_rules())
    for policy in policies.items:
        name = policy.get("id").string or ""
        if name in ids:
            raise fault_at(policy.get("id").span, f"another rule has the id {quoted(name)}")
        ids.append(name)
    return ids


def _patterns(written: Value, folder: str) -> Patterns:
    for item in written.items:
        try:
            Patterns([item.string or ""])
        except (ValueError, re.error):
            raise fault_at(item.span, f"{quoted(item.string)} is not a valid pattern") from None
    return Patterns([item.string or "" for item in written.items], folder)


def _versions(section: Value) -> Versions:
    return Versions(*(_version(section, product) for product in Versions._fields))


def _version(section: Value, product: str) -> Version | None:
    node = section.get(f"{product}-version")
    try:
        # From the characters, not the number: an unquoted 1.30 is not 1.3.
        return given_version(node.text.value, product) if node.text else None
    except ValueError as error:
        raise fault_at(node.span, str(error)) from None


def _rules(section: Value, ids: Collection[str]) -> dict[str, Severity | None]:
    rules = {}
    for name, level in section.get("rules").pairs():
        if name not in ids:
            raise fault_at(level.key_span, unknown_rule(name, ids))
        rules[name] = SEVERITIES.get(level.string or "off")  # a bare `off` is YAML's false
    return rules
