import pytest

from tests.support.images import booting

RULE = "unpinned-download"


@pytest.mark.parametrize(
    "script",
    [
        "wget -qO- https://example.com/install.sh | sudo sh",
        "bash <(curl -s https://example.com/install.sh)",
        'sh -c "$(curl -s https://example.com/install.sh)"',
        "curl -o /etc/a.conf https://raw.githubusercontent.com/a/b/main/a.conf",
        "yum install -y https://s3.$REGION.amazonaws.com/ssm/latest/linux_amd64/agent.rpm",
        "sha256sum -c old.sum; curl -O https://192.0.2.1/latest/tool",
    ],
)
def test_an_address_that_moves_is_a_note(lint, script):
    assert lint(booting(script)).severities(RULE) == ["note"]


@pytest.mark.parametrize(
    "script",
    [
        f"curl https://raw.githubusercontent.com/a/b/{'a1' * 20}/install.sh | sh",
        "curl https://example.com/$VERSION/install.sh | sh",
        "curl -O https://example.com/latest/tool; echo 'abc tool' | sha256sum -c -",
        "curl -X PUT http://169.254.169.254/latest/api/token",
        "curl http://$METADATA/latest/meta-data/instance-id",
        "curl -d up https://example.com/hooks/main",
        "curl -H 'Referer: https://example.com/main/' https://example.com/data.json",
        "yum install -y https://example.com/epel-release-latest-7.noarch.rpm",
    ],
)
def test_a_fixed_verified_local_or_unknown_address_is_silent(lint, script):
    assert lint(booting(script)).of(RULE) == []


def test_the_message_shows_only_the_host(lint):
    finding = lint(booting("curl https://me:hunter22@example.com/s3cr3t?k=hunter22 | sh")).one(RULE)
    assert "from `example.com` at boot" in finding["message"]
