"""No shape of secret reaches any output."""

import base64
import json
from textwrap import indent

import pytest

from nodevet.report import FORMATS
from tests.support.boot import launch_template, node_config, script, standalone
from tests.support.canaries import CANARY, IN_HCL, IN_SHELL, IN_YAML
from tests.support.manifests import node_class, node_pool
from tests.support.repositories import commit
from tests.support.running import run, write_files

AL2 = "al2@v20240910"
STARS = "*" * len(CANARY)
UPDATE = "yum update -y"
LONG = "https://ci:" + "a" * 55  # a quote of this is cut short within the secret
CHART = {
    "Chart.yaml": "apiVersion: v2\nname: pools\nversion: 1.0.0\n",
    "values.yaml": "db:\n  password: §\n",
    "templates/pool.yaml": node_pool(template="expireAfter: {{ .Values.db.password }}"),
}


def of_class(spec):
    return {"class.yaml": node_class(spec=spec), "pool.yaml": node_pool()}


def booting(code):
    return script(f"{code}\n{UPDATE}", AL2) | {"pool.yaml": node_pool()}


# Here messages, reasons, cards and causes would quote it, mostly without its name.
QUOTED = {
    "value": of_class("tags: {token: §}\ndetailedMonitoring: §"),
    "address": of_class("detailedMonitoring: https://ci:§@example.com"),
    "cut short": of_class(f"detailedMonitoring: {LONG}§§@example.com"),
    "alias": of_class("tags: {token: *§}"),
    "broken": of_class('tags: {token: "§}'),
    "label": {"pool.yaml": node_pool(spec="template: {metadata: {labels: {token: '§!'}}}")},
    "chart": CHART,
    "remote": {
        "kustomization.yaml": "resources: [pool.yaml, 'https://ci:§@example.com/a?token=§']",
        "pool.yaml": node_pool(),
    },
    "download": booting("curl https://ci:§@example.com/a.sh?token=§ | bash"),
    "flag": booting("/etc/eks/bootstrap.sh a --kubelet-extra-args '--bootstrap-token=§'"),
    "variable": booting('TOKEN=§\n/etc/eks/bootstrap.sh a --kubelet-extra-args "--a=$TOKEN"'),
    "file name": booting("TOKEN=§\necho a > /etc/$TOKEN"),
    "harmless name": booting('WORD=§\ndocker login -p "$WORD"'),
    "kubelet": {
        "class.yaml": node_class(
            user_data=node_config("kubelet:\n  config:\n    a: [{name: TOKEN, value: §}]")
        ),
        "pool.yaml": node_pool(),
    },
    "terraform": launch_template('base64encode("#!/bin/bash\\nsysctl -w a.b=${var.password}\\n")')
    | {"variables.tf": 'variable "password" {\n  default = "§"\n}\n'},
    "sensitive": launch_template('base64encode("#!/bin/bash\\nsysctl -w a.b=${var.word}\\n")')
    | {"variables.tf": 'variable "word" { sensitive = true }', "terraform.tfvars": 'word = "§"'},
}


def filled(groups, secret=CANARY):
    """Each group of files gets a folder."""
    return {
        f"{number}/{path}": text.replace("§", secret).encode()
        for number, files in enumerate(groups)
        for path, text in files.items()
    }


def assert_clean(output):
    assert [line for line in output.split("\n") if "MadeUp" in line or "Canary" in line] == []


def printed(*arguments):
    done = run(*arguments)
    assert done.exit_code in (0, 1), done.stderr
    return done.stdout + done.stderr


def test_no_report_or_baseline_holds_one(project):
    write_files(project, filled([*QUOTED.values(), *map(booting, IN_SHELL.values())]))
    formats = [f"--format={name}={name}.out" for name in FORMATS]
    assert_clean(printed("check", "--verbose", *formats))
    assert_clean(printed("baseline", "--baseline", "baseline.out"))
    for name in (*FORMATS, "baseline"):
        report = (project / f"{name}.out").read_text()
        assert "class.yaml" in report
        assert_clean(report)
    assert f"`{STARS}`" in (project / "json.out").read_text()


def test_no_account_of_fixes_holds_one(project):
    write_files(project, filled(QUOTED.values()))
    account = printed("check", "--fix", "--unsafe-fixes")
    assert "Fixed " in account
    assert_clean(account)


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
@pytest.mark.parametrize("command", [["nodes"], ["diff", "HEAD"]])
def test_no_description_of_nodes_holds_one(project, command, format):
    commit(project, filled(QUOTED.values(), "MadeUpEarlier88y"))
    write_files(project, filled(QUOTED.values()))
    output = printed(*command, "--format", format)
    assert "******" in output.replace("&#42;", "*")
    assert_clean(output)


@pytest.mark.parametrize("command", ["check", "nodes"])
def test_one_that_ci_supplies_is_starred_and_another_value_is_not(project, command):
    user_data = "#!/bin/bash\nsysctl -w a.b=${API_TOKEN} a.c=${SIZE}"
    spec = "detailedMonitoring: ${API_TOKEN}\nassociatePublicIPAddress: ${SIZE}"
    write_files(project, {"c.yaml": node_class(spec=spec, user_data=user_data)})
    write_files(project, {"p.yaml": node_pool()})
    output = printed(command, f"--var=API_TOKEN={CANARY}", "--var=SIZE=Large4096x")
    assert STARS in output
    assert "Large4096x" in output
    assert_clean(output)


@pytest.mark.parametrize("format", ["text", "markdown", "json"])
def test_a_diff_of_nodes_stars_the_one_that_the_settings_supplied_before(project, format):
    files = of_class("tags:\n  a: ${API_TOKEN}") | {".nodevet.yaml": "vars: {API_TOKEN: §}\n"}
    commit(project, filled([files], "MadeUpEarlier88y"))
    write_files(project, filled([files]))
    output = printed("diff", "HEAD", "--format", format)
    assert "changes from" in output
    assert_clean(output)


def test_the_context_of_a_diff_holds_none_and_each_file_is_named(project):
    shapes = [*IN_SHELL.values()]
    shapes += (f"cat > /a <<'E'\n{one}\nE" for one in (*IN_YAML.values(), *IN_HCL.values()))
    write_files(project, filled(standalone(f"{UPDATE}\n{one}\n{UPDATE}") for one in shapes))
    done = run("check", "--diff", "--unsafe-fixes")
    assert_clean(done.stdout + done.stderr)
    assert done.stdout.count("diff --git") == len(shapes)
    for part in done.stdout.split("diff --git a/")[1:]:
        assert (f"The diff of {part.split()[0]} is not" in done.stderr) == (STARS in part)
    assert done.stderr.count("secret is hidden") > 0.9 * len(shapes)


def test_the_excerpt_of_a_line_that_does_not_parse_holds_none(project):
    shapes = [f"{node_class()}---\n{one}\n" for one in IN_YAML.values()]
    shapes += (script(one)["class.yaml"] for one in IN_SHELL.values())
    write_files(project, filled(({"class.yaml": one} for one in shapes), f"{CANARY}\x01"))
    output = printed("check", "--select", "yaml-syntax")
    assert output.count(STARS) >= output.count("error[yaml-syntax]") > 0.9 * len(shapes)
    assert_clean(output)


def test_a_line_that_is_cut_to_fit_shows_no_end_of_one(project):
    lines = (f"curl -u ci:{CANARY * 6} {'a' * gap}; {UPDATE}" for gap in range(1, 30, 7))
    write_files(project, filled(script(line, AL2) for line in lines))
    output = printed("check")
    assert "...**" in output
    assert "77x" not in output


def test_encoded_user_data_is_shown_only_if_it_holds_none(project):
    def is_shown(code):
        encoded = base64.b64encode(f"#!/bin/bash\n{code}\n{UPDATE}\n".encode()).decode()
        write_files(project, launch_template(f'"{encoded}"', "AL2_x86_64"))
        return encoded[20:40] in printed("check")

    assert is_shown("systemctl restart containerd")
    assert not is_shown(f"curl -H 'X-Api-Key: {CANARY}' a")


def test_sarif_leaves_out_a_fix_that_would_spell_one_out(project):
    def fixes(name):
        kubelet = f"kubelet:\n  evictionSoft: {{{name}: {CANARY}}}\nexpireAfter: 720h"
        write_files(project, {"p.yaml": node_pool(template=kubelet), "c.yaml": node_class()})
        (scan,) = json.loads(run("check", "--format", "sarif").stdout)["runs"]
        return json.dumps([result.get("fixes") for result in scan["results"]])

    assert CANARY in fixes("memory.available")
    assert CANARY not in fixes("token")


def test_a_diff_that_shows_only_the_start_of_a_block_stars_it(project):
    write_files(project, {"c.yaml": node_class(spec=f"tgs:\n{indent(IN_YAML['block'], '  ')}")})
    assert "+  tags:" in (output := printed("check", "--diff", "--unsafe-fixes"))
    assert "first" not in output


@pytest.mark.parametrize("secret", [CANARY, CANARY * 6])
def test_a_complaint_holds_none(project, secret):
    write_files(project, {".nodevet.yaml": f"fail-on: https://ci:{secret}@example.com\n"})
    done = run("check")
    assert (done.exit_code, f"ci:{STARS}" in done.stderr) == (2, True)
    assert_clean(done.stderr)


def test_digests_are_those_of_the_first_release_though_other_words_are_starred(project):
    words = "a --token b -u c:d topology_key=e passphrase=f"
    spec = f"tags:\n  passphrase: 12345678\n  topology_key: 1\ndetailedMonitoring: {words}"
    write_files(project, {"c.yaml": node_class(spec=spec)})
    assert "a --token * -u c:* topology_key=e passphrase=*" in printed("check")
    run("baseline")
    entries = json.loads((project / ".nodevet-baseline.json").read_text())["findings"]
    assert {(one["digest"], one["context"]) for one in entries} >= {
        ("643cc191b781", "96b3b8"),
        ("e3b0c44298fc", "a415ca"),
        ("ef797c8118f0", "f9dbc9"),
    }
