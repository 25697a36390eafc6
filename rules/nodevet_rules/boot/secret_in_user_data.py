from nodevet.api import Finding, Findings, LaunchConfig, Rule, Severity

RULE = Rule("secret-in-user-data", Severity.WARNING, "User data holds a credential", security=True)


@RULE.on(LaunchConfig)
def check(launch: LaunchConfig) -> Findings:
    reported: set[tuple[str, int]] = set()
    for text, secret in launch.boot.secrets():
        span = text.span(secret.start, secret.value_end)
        if (span.path, span.line) not in reported:
            reported.add((span.path, span.line))
            yield Finding(
                span,
                f"{launch.label} holds {secret.kind}, which anyone who can read the launch "
                "template or the node's metadata can see.",
                f"Fetch it at boot with the node's role, and rotate it.{launch.edit_warning}",
            )
