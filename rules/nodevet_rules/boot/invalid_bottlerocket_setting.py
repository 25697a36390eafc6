from nodevet.api import OS, Finding, Findings, LaunchConfig, Mapping, Rule, Severity, Value
from nodevet.api.boot import Mismatch, Toml, bottlerocket, mismatches
from nodevet.api.wording import quoted

RULE = Rule(
    "invalid-bottlerocket-setting",
    Severity.ERROR,
    "Bottlerocket user data is not valid TOML, or has a setting that stops the boot",
)

_STOPS_BOOT = "so Bottlerocket does not finish booting"


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    if launch.os not in (OS.BOTTLEROCKET, None) or launch.mismatch:
        return
    is_merged = launch.family is OS.BOTTLEROCKET
    for toml in launch.boot.bottlerocket:
        if launch.os is None and "settings" not in toml.text.value:
            continue
        findings = _in_toml(toml, is_merged)
        yield from (one._replace(help=one.help + launch.edit_warning) for one in findings)


def _in_toml(toml: Toml, is_merged: bool) -> Findings:
    outcome = "so Karpenter launches no node" if is_merged else _STOPS_BOOT
    if toml.error_at is not None:
        message = f"This user data is not valid TOML ({toml.error}), {outcome}."
        yield Finding(toml.error_at.span(), message, "Mend this line.")
    settings = toml.root.get("settings")
    kubernetes = settings.get("kubernetes")
    for mismatch in bottlerocket.wrong_types(kubernetes, through_karpenter=is_merged):
        yield _wrong_type(mismatch, outcome)
    path = ("settings", "kernel", "sysctl")
    for mismatch in mismatches(toml.root.get(*path), {"*": "string"}, path):
        yield _wrong_type(mismatch, _STOPS_BOOT)
    yield from _unknown_names(settings, "settings", bottlerocket.table_names())
    if not is_merged:
        known = bottlerocket.kubernetes_names()
        yield from _unknown_names(kubernetes, "settings.kubernetes", known)


def _wrong_type(mismatch: Mismatch, outcome: str) -> Finding:
    field, span = quoted(mismatch.dotted), mismatch.node.key_span
    if isinstance(mismatch.node, Mapping) and len(mismatch.path) > 3:
        message = f"A dot in an unquoted key makes {field} a nested table, {outcome}."
        return Finding(span, message, "Put the whole key in double quotes.")
    expected = (mismatch.expected or "").replace("a map", "a table")
    return Finding(span, f"{field} is not {expected}, {outcome}.", f"Make it {expected}.")


def _unknown_names(table: Value, prefix: str, known: list[str]) -> Findings:
    for name, value in table.pairs():
        if name in known:
            continue
        field = quoted(f"{prefix}.{name}")
        if near := bottlerocket.near_miss(name, known):
            message = f"There is no setting {field}, {_STOPS_BOOT}."
            yield Finding(value.key_span, message, f"Did you mean `{near}`?")
        else:
            yield Finding(
                value.key_span,
                f"nodevet does not know {field}; if Bottlerocket does not either, it does not "
                "finish booting.",
                "Check the name against the settings reference of your Bottlerocket version.",
                Severity.NOTE,
            )
