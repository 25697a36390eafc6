from nodevet.api import (
    OS,
    Finding,
    Findings,
    LaunchConfig,
    Launcher,
    Mapping,
    Rule,
    Severity,
    Value,
)
from nodevet.api.boot import Mismatch, Toml, bottlerocket
from nodevet.api.wording import quoted
from nodevet_rules.boot._remedies import TOML_1_0

RULE = Rule(
    "invalid-bottlerocket-setting",
    Severity.ERROR,
    "Bottlerocket user data is not valid TOML, or has a setting that stops the boot",
    syntax=True,
)

_STOPS_BOOT = "so Bottlerocket does not finish booting"
_STOPS_LAUNCH = "so Karpenter launches no node"


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    if launch.os not in (OS.BOTTLEROCKET, None) or launch.mismatch:
        return
    for toml in launch.boot.bottlerocket:
        if launch.os is None and "settings" not in toml.text.value:
            continue
        findings = [*_syntax(toml, launch), *_in_settings(toml.root, launch)]
        yield from (one._replace(help=one.help + launch.edit_warning) for one in findings)


def _syntax(toml: Toml, launch: LaunchConfig) -> Findings:
    is_merged, karpenter = launch.family is OS.BOTTLEROCKET, launch.karpenter
    if toml.error_at is not None:
        outcome = _STOPS_LAUNCH if is_merged else _STOPS_BOOT
        message = f"This user data is not valid TOML ({toml.error}), {outcome}."
        yield Finding(toml.error_at.span(), message, "Mend this line.")
    if toml.newer_at is None:
        return
    if not is_merged:
        message = f"This user data needs TOML 1.1, and Bottlerocket reads 1.0, {_STOPS_BOOT}."
        yield Finding(toml.newer_at.span(), message, TOML_1_0)
    elif karpenter and bottlerocket.is_newer_than(karpenter, "reads_toml_1_1"):
        yield Finding(
            toml.newer_at.span(),
            f"This user data needs TOML 1.1, and Karpenter {karpenter.described} reads 1.0, so it "
            "launches no node.",
            TOML_1_0,
            karpenter.at_most(Severity.ERROR),
        )


def _in_settings(root: Value, launch: LaunchConfig) -> Findings:
    is_merged = launch.family is OS.BOTTLEROCKET
    earlier = [*bottlerocket.refused_by_karpenter(root, launch.karpenter)] if is_merged else []
    yield from (_wrong_type(one, _STOPS_LAUNCH) for one in earlier)
    for mismatch in bottlerocket.refused_by_bottlerocket(root, through_karpenter=is_merged):
        if mismatch not in earlier:
            yield _wrong_type(mismatch, _STOPS_BOOT)
    settings = root.get("settings")
    for_ecs = [name for name, _ in settings.pairs() if bottlerocket.is_for_ecs(name)]
    for name in for_ecs if launch.launcher is not Launcher.UNSEEN else ():
        message = f"Only the ECS variants have `settings.{name}`, {_STOPS_BOOT}."
        yield Finding(settings.get(name).key_span, message, "Remove the table.")
    yield from _unknown_names(settings, "settings", bottlerocket.table_names() + for_ecs)
    if not is_merged:
        known = bottlerocket.kubernetes_names()
        yield from _unknown_names(settings.get("kubernetes"), "settings.kubernetes", known)


def _wrong_type(mismatch: Mismatch, outcome: str) -> Finding:
    field, span = quoted(mismatch.dotted), mismatch.node.key_span
    if isinstance(mismatch.node, Mapping) and len(mismatch.path) == 4:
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
            yield Finding(value.key_span, message, f"Did you mean `{near}`?", field=prefix)
        else:
            yield Finding(
                value.key_span,
                f"nodevet does not know {field}; if Bottlerocket does not either, it does not "
                "finish booting.",
                "Check the name against the settings reference of your Bottlerocket version.",
                Severity.NOTE,
            )
