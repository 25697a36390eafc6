"""What the end of Amazon Linux 2 means for a node."""

from datetime import date

from nodevet.api import Image, LaunchConfig, Pinned, Severity, Version
from nodevet.api.support import al2_end, al2_last_minor

ANY_AL2 = Pinned("al2")
NO_AL2 = Pinned("al2 unavailable")  # worse, even where an inferred version keeps it a warning


def lacking_al2(launch: LaunchConfig, image: Image | None) -> tuple[Severity, str] | None:
    """Say so if it asks for a Kubernetes version that never had an AL2 AMI."""
    if image and not image.is_public:
        return None
    if image is None or image.form == "alias":
        version = launch.kubernetes
    else:
        version = Version(image.minor) if image.minor else None
    if version is None or version.minor <= al2_last_minor():
        return None
    clause = f"for which no EKS AMI exists on Kubernetes {version.described}, so no node launches"
    return version.at_most(Severity.ERROR), clause


def support_ends(today: date) -> str:
    end = al2_end()
    ends = "ended" if today > end else "ends"
    return f"whose support on EKS {ends} on {end}, leaving its nodes without fixes"
