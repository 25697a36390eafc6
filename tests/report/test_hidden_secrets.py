"""A secret stays out of the excerpt, also where the raw line does not show it as one."""

import pytest

from tests.support.boot import script
from tests.support.manifests import node_class
from tests.support.running import run, write_files


def quoted(user_data):
    return {"class.yaml": f"{node_class()}  userData: {user_data}\n"}


@pytest.mark.parametrize(
    "files",
    [
        quoted("'#!/bin/bash\n\n    DB_PASSWORD=''MadeUpValue'''"),
        quoted('"#!/bin/bash\\nDB_PASSWORD=\\\n    MadeUpValue\\nyum update -y"'),
        quoted('"#!/bin/bash\\ndocker login -p \\"MadeUpValue\\""'),
        script("cat > /a <<E\npassword = abcdefgh&MadeUpValue\nE"),
        script(f"echo AKIA{'X1' * 8}:MadeUpValue > /etc/passwd-s3fs"),
        script("aws configure set aws_secret_access_key MadeUpValue"),
        script("echo MadeUpValue | docker login --password-stdin && yum update -y"),
        script("docker login \\\n  -p MadeUpValue && yum update -y"),
    ],
)
def test_it_is_starred(project, files):
    write_files(project, files)
    output = run("check").stdout
    assert "*" * len("MadeUpValue") in output
    assert "MadeUp" not in output
