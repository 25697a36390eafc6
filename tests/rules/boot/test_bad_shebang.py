import pytest

from tests.support.boot import AL2, CUSTOM, embedded, mime

RULE = "bad-shebang"
FIRING = [
    (embedded("\n#!/bin/bash\nls\nls"), "warning", "#!/bin/bash"),
    (embedded(mime(("text/cloud-boothook", "#cloud-boothook\nls"))), "warning", "#cloud-boothook"),
    (embedded("ls", CUSTOM), "warning", "ls"),
]
NEAR_MISSES = [
    embedded("# from Terraform\n${user_data}"),
    embedded(mime(("text/cloud-boothook", "#cloud-boothook\n#!/bin/sh\nls"))),
    embedded("version: v1alpha1\nmachine: {}", CUSTOM),
    embedded("${script}\nls"),
    embedded("ls", AL2),
    {"userdata.sh": "ls\n"},
]


@pytest.mark.parametrize(("files", "severity", "underlined"), FIRING)
def test_it_is_reported_where_it_is_written(lint, files, severity, underlined):
    assert lint(files).graded(RULE) == [(severity, underlined)]


@pytest.mark.parametrize("files", NEAR_MISSES)
def test_a_near_miss_is_silent(lint, files):
    assert lint(files).of(RULE) == []


def test_cloud_init_trims_the_start_of_a_boothook(lint):
    boothook = ("text/cloud-boothook", "#cloud-boothook\n\n  #!/bin/bash\nls")
    assert lint(embedded(mime(boothook))).of(RULE) == []
