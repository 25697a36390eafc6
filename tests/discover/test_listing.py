import os
import subprocess

import pytest

from nodevet.core.diagnostics import Diagnostics
from nodevet.discover.listing import list_files
from tests.support.expanding import project_in
from tests.support.running import write_files

needs_links = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")

PATHS = ["a.yaml", "b.txt", "out/a.yaml", "sub/a.yaml", "sub/out/b.txt", "sub/é x.yaml"]


def listed(root, *targets):
    return list_files(root, [root / target for target in targets or ["."]], Diagnostics())


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("*.yaml", "!a.yaml"),
        ("/out", ""),
        ("sub/**\n!sub/a.yaml", ""),
        ("sub/*\n!sub/out", ""),
        ("*.txt", "!out"),
        ("out/", "!out/b.txt"),
        ("**/out/*.txt\r\n/a.yaml\r\n", ""),
        ("\ufeffa.yaml", "/é x.yaml"),
        ("*\n!*/\n!*.txt", ""),
        ("# b.txt\n[\n\\\n!", "/*.yaml  "),
    ],
)
def test_a_plain_folder_is_listed_as_git_would_list_it(tmp_path, outer, inner):
    ignores = {".gitignore": outer.encode(), "sub/.gitignore": inner.encode()}
    write_files(tmp_path, dict.fromkeys(PATHS, "") | ignores)
    walked = listed(tmp_path)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    assert walked == listed(tmp_path)


def test_what_is_ignored_is_listed_only_when_it_is_named(tmp_path):
    write_files(tmp_path, {".gitignore": "out", "out/a.yaml": "", ".terraform/b.tf": ""})
    assert listed(tmp_path) == [".gitignore"]
    assert listed(tmp_path, "out") == listed(tmp_path, "out/a.yaml") == ["out/a.yaml"]


@needs_links
def test_a_link_in_the_project_leads_to_its_target_which_is_read_once(tmp_path):
    write_files(tmp_path, {"real/a.yaml": "a"})
    (tmp_path / "folder").symlink_to("real")
    (tmp_path / "b.yaml").symlink_to("folder/a.yaml")
    project = project_in(tmp_path)
    assert project.find("", "folder/a.yaml") == project.find("real", "../b.yaml") == "real/a.yaml"
    assert [path for path in project.index.paths if project.read(path)] == ["real/a.yaml"]


@needs_links
@pytest.mark.parametrize("reference", ["../b.yaml", "up/b.yaml", "b.yaml", "a\0"])
def test_no_reference_leaves_the_project(tmp_path, reference):
    write_files(tmp_path, {"b.yaml": "b", "in/a.yaml": "a"})
    (tmp_path / "in/up").symlink_to("..")
    (tmp_path / "in/b.yaml").symlink_to(tmp_path / "b.yaml")
    project = project_in(tmp_path / "in")
    assert (project.find("", reference), project.read(reference)) == (None, None)
