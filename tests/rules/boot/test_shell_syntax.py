import pytest

from tests.support.boot import (
    AL2,
    SHEBANG,
    embedded,
    launch_template,
    mime,
    script,
    standalone,
    writes,
)

RULE = "shell-syntax"


def module(**inputs):
    given = "\n".join(f"{name} = <<-END\n{code}\nEND" for name, code in inputs.items())
    source = 'source = "terraform-aws-modules/eks/aws"\nversion = "19.21.0"'
    groups = f"self_managed_node_groups = {{\nweb = {{\n{given}\n}}\n}}"
    return {"main.tf": f'module "eks" {{\n{source}\n{groups}\n}}\n'}


@pytest.mark.parametrize(
    ("code", "token", "line"),
    [
        ('echo "a\nls', '"', 1),
        ('echo "a\necho "b"\necho "c"', '"', 1),
        ('echo "a\nb"\necho "c\necho "d"', '"', 3),
        ("echo it's\nls", "'", 1),
        ("a=`ls\nls", "`", 1),
        ("a=$(ls\nls", "$(", 1),
        ("echo ${a\nls", "${", 1),
        ("a=(b c\nls", "(", 1),
        ("if a; then\n  if b; then\n    c\nfi", "if", 2),
        ("for a in b; do\n  if a; then\n    b\ndone", "if", 2),
        ("while a; do\n  b", "while", 1),
        ("case a in\n  b) c;;\nls", "case", 1),
        ("f() {\n  ls }", "{", 1),
        ("if [[ -f a ]; then b; fi", "[[", 1),
        ("if [ -f a ] then\n  b\nfi", "if", 1),
        ("for a in b do\n  c\ndone", "for", 1),
        ("ls\nfi", "fi", 2),
        ("ls\n}", "}", 2),
        ("if a; then\n  b\ndone", "done", 3),
        ("cat > f <<END\na\n  END\nls", "<<END", 1),
        ("cat > f <<END\na\nsystemctl daemon-reload", "<<END", 1),
        ('echo "${name} {{ .Values.name }}\nls ${name}', '"', 1),
        ("${before}\nif a; then\n  b", "if", 2),
        ("fi\n${after}", "fi", 1),
        ("a=ls\nif b; then\n  $a", "if", 2),
        ("if a; then\n  exit\nls", "if", 1),
        ("a ||\n  exit\nfi", "fi", 3),
        (writes("/usr/bin/a", f"{SHEBANG}if a; then"), "if", 3),
    ],
)
def test_it_is_reported_at_the_place_to_edit(lint, code, token, line):
    report = lint(standalone(code))
    assert report.graded(RULE) == [("error", token)]
    assert report.one(RULE)["line"] == line + 1
    assert report.skipped == []


@pytest.mark.parametrize(
    "files",
    [
        script('a=$(echo ${jsonencode({ a = "b" })})'),
        script("cat > f <<END\na={{ .line }}END\nsystemctl daemon-reload"),
        module(pre_bootstrap_user_data="if (Get-Item a) { Write-Host `a }"),
        script("cat > f <<END\n${lines}END\nsystemctl daemon-reload"),
        script("a=$(case b in c) d;; esac)"),
        script("exit 0\nIt's an archive ("),
        script("cat > f <<END\na"),
        script("if a; then\n${rest}"),
        script("{{ .Values.opening }}\nfi"),
        script("echo '{{'; echo \"}}\""),
        script(writes("/a.py", "#!/usr/bin/python3\n# it's\nif a:")),
        script("echo '#!/bin/bash' > /a; echo 'if a; then' >> /a"),
        embedded("#!/usr/bin/zsh\nif [[ a ]] { b }"),
        {"userdata/README": "It's the user data.\n"},
        {"userdata.tpl": f"{SHEBANG}%{{ if a }}echo 'a%{{ else }}echo 'b%{{ endif }}'\n"},
        embedded(mime(("text/cloud-config", "runcmd: ['if a; then', [echo, it's], fi]"))),
        module(pre_bootstrap_user_data="if a; then", post_bootstrap_user_data="fi"),
    ],
)
def test_what_bash_may_accept_is_silent(lint, files):
    assert lint(files).of(RULE) == []


@pytest.mark.parametrize(
    "files",
    [
        embedded("if a; then b", AL2),
        embedded(mime(("text/cloud-config", "runcmd:\n- if a; then\n- b"))),
        embedded(mime(("text/cloud-boothook", f"#cloud-boothook\n{SHEBANG}if a; then b"))),
        module(pre_bootstrap_user_data="if a; then", post_bootstrap_user_data="ls"),
    ],
)
def test_every_sort_of_script_is_checked(lint, files):
    assert lint(files).graded(RULE) == [("error", "if")]


def test_an_empty_list_is_read(lint):
    report = lint(standalone("for a in ; do\n  b\ndone"))
    assert (report.findings, report.skipped) == ([], [])


def test_a_fault_that_another_arm_mends_is_a_note(lint):
    code = "%{ if a }if x; then%{ endif }\nls\n%{ if b }fi%{ endif }\n"
    given = 'templatefile("boot.tpl", { a = data.a.a.on, b = data.b.b.on })'
    report = lint({"boot.tpl": SHEBANG + code} | launch_template(f"base64encode({given})"))
    assert set(report.severities(RULE)) == {"note"}


@pytest.mark.parametrize(
    ("name", "others", "severity"),
    [
        ("00-head.sh", {}, "note"),
        ("a.sh", {"userdata/b.sh": "ls\n} > /var/log/boot"}, "note"),
        ("a.sh", {"Makefile": "all:\n\tcat userdata/a.sh $(REST) > out"}, "note"),
        ("a.sh", {"Makefile": "all:\n\tcat userdata/a.sh | base64"}, "error"),
        ("a.sh", {"userdata/b.sh": "ls"}, "error"),
        ("headless.sh", {}, "error"),
    ],
)
def test_a_file_that_nothing_uses_may_be_one_piece(lint, name, others, severity):
    files = {f"userdata/{name}": "#!/bin/bash\n{\n/etc/eks/bootstrap.sh a\n"}
    assert lint(files | others).severities(RULE) == [severity]
