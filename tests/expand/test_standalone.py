import pytest

UNIT = {"rig/units/containerd.service": "[Service]\nExecStart=/usr/bin/containerd\n"}


@pytest.mark.parametrize(
    ("dockerfile", "copied", "found"),
    [
        ("rig/Dockerfile", "units/containerd.service", 0),
        ("rig/Dockerfile", "units/other.service", 1),
        ("other/Dockerfile", "units/containerd.service", 1),
    ],
)
def test_a_unit_that_goes_into_a_container_is_not_a_nodes(lint, dockerfile, copied, found):
    report = lint(UNIT | {dockerfile: f"FROM scratch\nCOPY {copied} /etc/systemd/system/\n"})
    assert len(report.of("missing-limit-nproc")) == found


@pytest.mark.parametrize(
    ("path", "last_line", "found"),
    [
        ("user-data/web.sh", "", 1),
        ("boot.sh", "/etc/eks/bootstrap.sh oak", 1),
        ("boot.sh", "sudo nodeadm init -c file:///config.yaml", 1),
        ("boot.sh", "install bootstrap.sh /etc/eks/bootstrap.sh", 0),
        ("boot.sh", "echo nodeadm init", 0),
        (".github/userdata.sh", "", 0),
    ],
)
def test_a_script_counts_by_its_name_or_by_what_it_runs(lint, path, last_line, found):
    report = lint({path: f"#!/bin/bash\nyum update -y\n{last_line}\n"})
    assert len(report.of("unpinned-package-upgrade")) == found


def test_a_template_suffix_may_follow_a_dash(lint):
    report = lint({"userdata.sh-template": "#!/bin/bash\nyum update -y\n"})
    assert report.underlined("unpinned-package-upgrade") == ["yum update -y"]
