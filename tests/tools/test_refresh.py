import subprocess

import pytest

from tests.support.running import write_files
from tools.refresh.__main__ import main

AMI_HEADER = "release,date,status,kubernetes,family,variants,kubelet,runc,kernel,cgroup,source\n"
OLD_ROW = "v20230217,2023-02-17,,1.24,al2,x86_64-standard,1.24.10,1.1.4,5.10.165,1,changelog\n"
PACKAGES = "content/en/os/1.60.x/version-information/packages/1.60.0"
CHECKOUT = {
    "CHANGELOG.md": """
        # [Recalled] AMI Release v20270105
        <details><summary><b>Kubernetes 1.37</b></summary>
        <table><tr><th>AMI Names</th><tr><td>name</td><td>1.37.1-20270105</td></tr></table>
        <table>
        <tr><th>Package</th><th>AL2023_x86_64_NVIDIA</th><th>AL2023_x86_64_STANDARD</th>
        <th>AL2023_ARM_64_STANDARD</th></tr>
        <tr><td>kernel6.18</td><td>—</td><td colspan="2">6.18.40-1</td></tr>
        <tr><td>runc</td><td colspan="3">1.4.2-1</td></tr>
        </table></details>
        ### AMI Release v20230217
        Prose.
        """,
    f"{PACKAGES}/kit.markdown": """
        ---
        packages:
          - {package: kubernetes-1.30, version: 1.30.14}
          - {package: containerd-1.7, version: 1.7.30}
          - {package: kernel-6.1, version: 6.10}
        ---
        """,
    "data/variants/1.60.x/aws-k8s-1.30.toml": """
        [package.metadata.build-variant]
        included-packages = ["kernel-6.1", "kubelet-1.30"]
        """,
    "website/content/en/docs/reference/instance-types.md": """
        ### `z9.large`
         |karpenter.k8s.aws/instance-gpu-name|x1|
         |cpu|2|
         |memory|3Gi|
        """,
    "pkg/providers/instancetype/zz_generated.bandwidth.go": b'\t\t"z9.metal":  100,\n',
    "pkg/providers/instancetype/zz_generated.vpclimits.go": (
        b'\t"z9.large": {\n\t\tInterface: 9,\n\t\tIPv4PerInterface: 10,\n'
        b"\t\tDefaultNetworkCardIndex: 1,\n\t\t\t\tMaximumNetworkInterfaces: 5,\n"
        b"\t\t\t\tMaximumNetworkInterfaces: 4,\n\t\tIsBareMetal: false,\n\t},\n"
    ),
}


@pytest.fixture
def refresh(tmp_path, monkeypatch):
    checkout = tmp_path / "checkout"
    write_files(checkout, CHECKOUT)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2027-02-03T12:00:00Z")
    git = ["git", "-C", checkout, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for command in ("init -q", "add .", "commit -qm all", "tag v20270112", "tag v20190109"):
        subprocess.run([*git, *command.split()], check=True)

    def refreshed(repository, table, before, *flags):
        (tmp_path / table).write_text(before)
        status = main([f"--{repository}", str(checkout), "--tables", str(tmp_path), *flags])
        return status, (tmp_path / table).read_text().splitlines()[1:]

    return refreshed


def test_amis_come_from_changelog_and_tags_and_old_rows_stay(refresh):
    common = "v20270105,2027-01-05,recalled,1.37,al2023"
    assert refresh("amazon-eks-ami", "eks-amis.csv", AMI_HEADER + OLD_ROW) == (
        0,
        [
            OLD_ROW.strip(),
            f"{common},arm64-standard x86_64-standard,1.37.1,1.4.2-1,6.18.40-1,2,changelog",
            f"{common},x86_64-nvidia,1.37.1,1.4.2-1,,2,changelog",
            "v20270112,2027-01-12,,,,,,,,,tag",
        ],
    )


def test_a_bare_bottlerocket_release_gets_its_packages_and_keeps_its_recall(refresh):
    header = "release,date,documented,status,variant,kubelet,containerd,kernel,source\n"
    before = f"{header}v1.60.0,,,recalled,,,,,issue\n"
    row = "v1.60.0,,2027-02-03,recalled,aws-k8s-1.30,1.30.14,1.7.30,6.10,website"
    assert refresh("bottlerocket-project-website", "bottlerocket.csv", before) == (0, [row])


def test_instance_types_join_labels_resources_and_limits(refresh):
    header = "name,gpu_name,enis,default_card_enis,allocatable_cpu_m,allocatable_memory_mib\n"
    rows = ["z9.large,x1,9,4,2000,3072", "z9.metal,,,,,"]
    assert refresh("karpenter-provider-aws", "instance-types.csv", header) == (0, rows)


def test_a_type_that_the_page_has_dropped_is_kept(refresh, tmp_path):
    page = "website/content/en/docs/reference/instance-types.md"
    write_files(tmp_path / "checkout", {page: "### `z10.large`\n"})
    before = "name,cpu,gpu_name\nz1.large,2,\n"
    _, rows = refresh("karpenter-provider-aws", "instance-types.csv", before)
    assert rows == ["z10.large,,", "z1.large,2,", "z9.large,,x1", "z9.metal,,"]


def test_check_shows_the_changes_and_writes_nothing(refresh, capsys):
    result = refresh("amazon-eks-ami", "eks-amis.csv", AMI_HEADER + OLD_ROW, "--check")
    assert result == (1, [OLD_ROW.strip()])
    assert "+ v20270112" in capsys.readouterr().out


def test_a_wrong_folder_is_an_error(tmp_path, capsys):
    assert main(["--bottlerocket-project-website", str(tmp_path), "--check"]) == 2
    assert "has no package lists" in capsys.readouterr().err
