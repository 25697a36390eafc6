import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator
from yaml import safe_dump

from nodevet.core.errors import RunError
from nodevet.core.facts import bundled_json
from nodevet.core.source import SourceFile
from nodevet.core.versions import Version, Versions
from nodevet.engine.workspace import Request, Workspace
from nodevet.settings.reading import SCHEMA, read_settings
from tests.support.extras import needs_cel
from tests.support.running import run, write_files
from tests.support.samples import TTL, immortal_pool

POOLS = {"prod/pool.yaml": immortal_pool(), "dev/pool.yaml": immortal_pool()}
POLICY = "{id: team, kind: NodePool, require: 'true', message: Hello.}"


def graded(report):
    return {finding["path"].partition("/")[0]: finding["severity"] for finding in report.of(TTL)}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("# nothing yet", {"dev": "warning", "prod": "warning"}),
        ("exclude:\nrules:\noverrides:", {"dev": "warning", "prod": "warning"}),
        ("exclude: [./dev]", {"prod": "warning"}),
        ("exclude: ['*.yaml', '!prod/*']", {"prod": "warning"}),
        (f"rules: {{{TTL}: off}}", {}),
        (f"rules: {{{TTL}: 'off'}}", {}),
        (
            f"rules: {{{TTL}: off}}\noverrides: [{{paths: [prod], rules: {{{TTL}: error}}}}]",
            {"prod": "error"},
        ),
        (
            f"overrides:\n- {{paths: ['**'], rules: {{{TTL}: note}}}}\n"
            f"- {{paths: [dev/**], rules: {{{TTL}: off}}}}",
            {"prod": "note"},
        ),
        (f"policies: [{POLICY}]\nrules: {{team: off}}", {"dev": "warning", "prod": "warning"}),
    ],
)
@needs_cel
def test_settings_exclude_and_grade(lint, settings, expected):
    assert graded(lint({**POOLS, ".nodevet.yaml": settings})) == expected


def test_an_override_for_an_overlay_grades_the_finding_in_its_base(lint):
    files = {
        "base/pool.yaml": immortal_pool(),
        "base/kustomization.yaml": "resources: [pool.yaml]",
        **{f"{name}/kustomization.yaml": "resources: [../base]" for name in ("dev", "prod")},
        ".nodevet.yaml": f"rules: {{{TTL}: off}}\n"
        f"overrides: [{{paths: [prod/**], rules: {{{TTL}: error}}}}]",
    }
    finding = lint(files).one(TTL)
    assert (finding["path"], finding["severity"]) == ("base/pool.yaml", "error")
    assert finding["message"].endswith("It affects `prod`.")


def test_flags_beat_settings(lint):
    files = {**POOLS, ".nodevet.yaml": f"fail-on: never\nrules: {{{TTL}: off}}"}
    assert lint(files, "--select", TTL).status == 0
    assert lint(files, "--select", TTL, "--fail-on", "warning").status == 1


def test_versions_are_read_as_written_and_the_nearest_wins(project):
    settings = "kubernetes-version: 1.30\nkarpenter-version: 1.8.2\n"
    settings += "overrides: [{paths: [prod/**], kubernetes-version: 1.40}]"
    write_files(project, {**POOLS, ".nodevet.yaml": settings})

    def versions(request):
        return [f"{pool.kubernetes} {pool.karpenter}" for pool in Workspace(request).scan().pools]

    assert versions(Request()) == ["1.30 1.8.2", "1.40 1.8.2"]
    assert versions(Request(versions=Versions(Version((1, 33))))) == ["1.33 1.8.2"] * 2


def test_config_replaces_the_settings_and_its_paths_count_from_the_project(lint):
    files = {**POOLS, ".nodevet.yaml": "exclude: [prod]", "ci/strict.yaml": "exclude: [/dev]"}
    assert graded(lint(files, "--config", "ci/strict.yaml")) == {"prod": "warning"}


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("\nexlude: [a]", "2: unknown setting `exlude`; did you mean `exclude`?"),
        ("fail_on: error", "1: unknown setting `fail_on`; did you mean `fail-on`?"),
        ("fail-on: eror", "1: unknown `fail-on` value `eror`; did you mean `error`?"),
        (
            "rules:\n  yaml-sintax: off",
            "2: unknown rule `yaml-sintax`; did you mean `yaml-syntax`?",
        ),
        ("rules:\n  yaml-syntax: on", "2: unknown `yaml-syntax` value `on`"),
        ("rules:\n  yaml-syntax:", "2: `yaml-syntax` must be error, warning, note or off"),
        ("rules: [yaml-syntax]", "1: `rules` must be a map"),
        ("exclude: archive", "1: `exclude` must be a list"),
        ("exclude:\n- a\n- 3", "3: an item of `exclude` must be text"),
        ("exclude: ['a\\']", "1: `a\\` is not a valid pattern"),
        ("exclude:\n- '[z-a]'", "2: `[z-a]` is not a valid pattern"),
        ("overrides:\n- paths: ['[z-a]']", "2: `[z-a]` is not a valid pattern"),
        ("overrides:\n- path: [a]", "2: unknown setting `path`; did you mean `paths`?"),
        ("overrides:\n- rules: {}", "2: an item of `overrides` lacks `paths`"),
        ("overrides:\n- paths: []", "2: `paths` must not be empty"),
        ("kubernetes-version: latest", "1: `kubernetes-version` must be like `1.34`"),
        ("kubernetes-version: 130", "1: `130` is not a Kubernetes version"),
        ("policies:\n- {id: a, kind: NodePool}", "2: an item of `policies` lacks `require` and"),
        (f"policies:\n- {POLICY}\n- {POLICY}", "3: another rule has the id `team`"),
        ("advisories: [gone.yaml]", "1: `gone.yaml` cannot be read: no such file"),
        ("advisories: [../theirs.yaml]", "1: `../theirs.yaml` cannot be read: it leads out"),
        ("fail-on: note\nfail-on: note", "2: the key `fail-on` is set twice"),
        ("fail-on: note\n---\nfail-on: note", "3: settings are one YAML document"),
        ("rules:\n\ta: b", "2: a tab is used"),
        ("- a", "1: the file must be a map"),
    ],
)
def test_a_fault_is_one_line_with_its_place(project, settings, said):
    write_files(project, {".nodevet.yaml": settings.encode()})
    done = run("check")
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith(f"nodevet: .nodevet.yaml:{said}")


def test_a_faulty_advisory_ends_the_run_even_if_nothing_needs_it(project):
    write_files(project, {".nodevet.yaml": "advisories: [ours.yaml]", "ours.yaml": "\n\n- idd: a"})
    done = run("check")
    assert (done.exit_code, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith("nodevet: ours.yaml:2: unknown key `idd`")


def test_the_published_schema_is_a_valid_schema():
    Draft7Validator.check_schema(bundled_json(SCHEMA))


KEYS = st.sampled_from([*bundled_json(SCHEMA)["properties"], "paths", "id", TTL])
LEAVES = st.none() | st.booleans() | st.floats() | st.text("a1.*![\\/", max_size=4)
TREES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(st.dictionaries(KEYS, TREES, max_size=2))
def test_any_settings_are_read_or_refused_with_a_place(data):
    try:
        outcome = read_settings(SourceFile("s.yaml", safe_dump(data)))
    except RunError as error:
        outcome = str(error)
    assert not isinstance(outcome, str) or outcome.startswith("s.yaml:")


@pytest.mark.parametrize("name", [".gitignore", ".helmignore"])
def test_a_backward_range_in_an_ignore_file_is_passed_over(lint, name):
    chart = {"Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}", name: "[z-a]"}
    assert lint({**chart, "templates/pool.yaml": immortal_pool()}).of(TTL)
