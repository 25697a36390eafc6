"""An exclusion is added only where it keeps something from moving."""

import pytest

from tests.support.boot import SHEBANG
from tests.support.fixing import offered
from tests.support.images import booting, cloud_config
from tests.support.running import check

RULE = "unpinned-package-upgrade"
EXCLUDES = "--exclude='containerd*,runc*,docker*,kernel*'"


@pytest.mark.parametrize(
    ("code", "fixed"),
    [
        ("yum update -y", "yum update -y X"),
        ("sudo dnf -y upgrade >/log && true", "sudo dnf -y upgrade X >/log && true"),
        ("yes | yum update | tee /log  # update", "yes | yum update X | tee /log  # update"),
        ("if ! yum update -y; then exit; fi", "if ! yum update -y X; then exit; fi"),
        ("yum update \\\n  -y", "yum update \\\n  -y X"),
        ("yum update -y -x 'curl*'", "yum X update -y -x 'curl*'"),
        ("A=-y\nyum update $A", "A=-y\nyum X update $A"),
        ("yum -y -- update", "yum X -y -- update"),
        ("yum -y update > update", "yum -y update X > update"),
    ],
)
def test_the_exclusion_goes_among_the_options(mend, project, code, fixed):
    mend(RULE, booting(code))
    expected = booting(fixed.replace("X", EXCLUDES))["class.yaml"]
    assert (project / "class.yaml").read_text() == expected


@pytest.mark.parametrize(
    "files",
    [
        booting("bash -c 'yum update -y'"),
        booting("yum update -y containerd"),
        booting("apt-get upgrade -y"),
        booting("microdnf upgrade -y"),
        booting("yum update -y --disableexcludes=all"),
        booting('pkg() {\n  yum "$@" -y\n}\npkg update\npkg install containerd-1.7.27'),
        cloud_config("runcmd: [yum update -y]"),
        cloud_config("runcmd:\n  - - yum\n    - update\n    - -y"),
    ],
)
def test_none_is_offered_where_it_would_fail_or_break_a_command(project, files):
    assert offered(project, RULE, files) == []


@pytest.mark.parametrize(
    ("ami", "code", "kept"),
    [
        ("al2@v20250620", "yum update -y", None),
        ("al2@latest", "yum update -y", None),
        ("al2023@latest", "dnf update -y", None),
        ("al2@v20221112", "yum update -y", "the kernel"),
        ("al2023@v20250317", "dnf update -y", "containerd"),
        ("al2023@latest", "dnf update -y --releasever=latest", "runc"),
    ],
)
def test_it_is_offered_only_if_the_image_lets_something_move(project, ami, code, kept):
    titles = [f"Keep {kept} out of the upgrade"] if kept else []
    assert offered(project, RULE, booting(code, ami)) == titles


def test_an_upgrade_that_mends_an_advisory_of_the_image_is_left(mend, project):
    unlocked = "yum versionlock delete runc\nyum update -y"
    assert mend(RULE, booting(unlocked, "al2@v20240110")) == []
    assert "CVE-2024-21626" not in str(check(project).findings)


@pytest.mark.parametrize(("other", "count"), [("AL2_x86_64", 0), ("CUSTOM", 2)])
def test_a_shared_script_is_fixed_only_if_that_helps_every_image(mend, other, count):
    groups = (
        f"""
resource "aws_launch_template" "{name}" {{
  user_data = filebase64("boot.sh")
}}
resource "aws_eks_node_group" "{name}" {{
  ami_type = "{ami_type}"
  launch_template {{ id = aws_launch_template.{name}.id }}
}}
"""
        for name, ami_type in (("a", "CUSTOM"), ("b", other))
    )
    files = {"main.tf": "".join(groups), "boot.sh": f"{SHEBANG}yum update -y\n"}
    assert len(mend(RULE, files)) == count
