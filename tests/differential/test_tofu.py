"""Expressions, heredocs and templates give what `tofu console` gives, and fail where it fails."""

import base64
import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.running import write_files
from tests.support.terraform import nowhere, root_module

pytestmark = pytest.mark.skipif(not shutil.which("tofu"), reason="tofu is not installed")

FAILS = "(it fails)"
FILES = {
    "files/a.txt": "é ${a}\n",
    "files/b.txt": "",
    "files/deep/c.yaml": "c: 1\n",
    "terraform.tfvars": 'from_file = "main"\nnot_null = null\n',
    "b.auto.tfvars": 'from_file = "last"\n',
    "a.auto.tfvars.json": '{"from_file": "first"}',
    "a.prod_override.tf": "locals { overridden = 2 }",
    "values.tf": """
        locals {
          n               = 3
          word            = "word"
          nothing         = null
          template        = "<$${x}>"
          list            = ["b", "a", "c"]
          list_of_numbers = [4, 5]
          map             = { y = 2, x = 1 }
          object          = { on = true, size = 2, nested = { list = [7, 8] } }
          rows = [
            { name = "p", kind = "k", tags = ["t", "u"] },
            { name = "q", kind = "k", tags = ["v"] },
          ]
        }
        locals { overridden = 1 }
        variable "pair" {
          type    = tuple([string, number])
          default = [1, "2"]
        }
        variable "anything" {
          type    = map(any)
          default = { a = "x", b = 4100, c = true }
        }
        variable "from_file" { default = "default" }
        variable "not_null" {
          default  = "default"
          nullable = false
        }
        variable "text" {
          type    = string
          default = 1.30
        }
        variable "count_of" {
          type    = number
          default = "12"
        }
        variable "flag" {
          type    = bool
          default = "true"
        }
        variable "names" {
          type    = list(string)
          default = [8, true]
        }
        variable "set_of_names" {
          type    = set(string)
          default = ["b", "a", "b"]
        }
        variable "pools" {
          type = map(object({
            ttl    = optional(string, "720h")
            weight = optional(number)
            disk   = optional(object({ size = optional(number, 20) }), {})
          }))
          default = { a = {}, b = { ttl = null, weight = "5", disk = { size = 1 }, extra = 1 } }
        }
        variable "settings" {
          type    = object({ zones = list(object({ id = string, spot = optional(bool, true) })) })
          default = { zones = [{ id = 1 }] }
        }
    """,
}
WORDS = ["a", "b: c", "# d", "é", "$x", "$${e}", "%%{f}", "\\n", '"', "/* g", "100%", "EOTX", "}"]
SPACES = ["", "", " ", "  ", "\n", "\n", "\n  ", "\n    ", "\n\n  ", " \n \n\t"]


def random_template(chance, depth=0):
    def tag(opener, code):
        return f"{opener}{chance.choice(['', '', '~'])} {code} {chance.choice(['', '', '~'])}}}"

    def piece():
        kind = chance.choice(["word", "word", "value", "if", "for"][: 3 if depth > 1 else 5])
        if kind == "word":
            return chance.choice(WORDS) + " "
        if kind == "value":
            return tag("${", chance.choice(["local_word", '" x\\n"', "1 + 1"]))
        inner = random_template(chance, depth + 1)
        if kind == "for":
            return tag("%{", "for v in [1, 2]") + inner + "${v}" + tag("%{", "endfor")
        other = chance.choice(["", tag("%{", "else") + random_template(chance, depth + 1)])
        return (
            tag("%{", f"if {chance.choice(['true', 'false'])}") + inner + other + tag("%{", "endif")
        )

    pieces = (chance.choice(SPACES) + piece() for _ in range(chance.randint(0, 4)))
    return "".join(pieces) + chance.choice(SPACES)


def all_cases():
    """Return expressions, and the template files that they read."""
    listed = Path(__file__).with_name("tofu_expressions.txt").read_text(encoding="utf-8")
    expressions, files, chance = listed.splitlines(), {}, random.Random(7)
    for number in range(200):
        text = random_template(chance)
        files[f"templates/{number}.tftpl"] = text.encode()
        text = text.replace("local_word", "local.word")
        expressions += [
            f'templatefile("templates/{number}.tftpl", {{ local_word = "word" }})',
            f"<<EOT\n{text}\nEOT\n",
            "<<-EOT\n    " + text.replace("\n", "\n    ") + "\n  EOT\n",
        ]
    return expressions, files


EXPRESSIONS, TEMPLATES = all_cases()


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """Return tofu's value and ours for each expression."""
    folder = tmp_path_factory.mktemp("tofu")
    numbers = range(len(EXPRESSIONS))
    guarded = "".join(f'e{n} = try([{one}], "{FAILS}")\n' for n, one in enumerate(EXPRESSIONS))
    write_files(folder, FILES | TEMPLATES | {"cases.tf": f"locals {{\n{guarded}}}\n".encode()})
    (folder / "tofurc").touch()
    done = subprocess.run(
        ["tofu", "console", "-no-color"],
        input=f"base64encode(jsonencode([{', '.join(f'local.e{n}' for n in numbers)}]))",
        cwd=folder,
        env=os.environ | {"TF_CLI_CONFIG_FILE": str(folder / "tofurc")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    theirs = json.loads(base64.b64decode(json.loads(done.stdout.splitlines()[-1])))
    local = root_module(folder).scope.resolve("local", nowhere())
    return theirs, local


@pytest.mark.parametrize("number", range(len(EXPRESSIONS)))
def test_the_value_is_the_same(answers, number):
    theirs, local = answers
    ours = local.attribute(f"e{number}", nowhere())
    assert ours.known, EXPRESSIONS[number]
    # As JSON, so that `true` is not 1.
    as_json = [json.dumps(one, sort_keys=True) for one in (ours.plain(), theirs[number])]
    assert as_json[0] == as_json[1], EXPRESSIONS[number]
