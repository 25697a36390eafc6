"""Evaluates Terraform in a folder, without the rest of a scan."""

from nodevet.evaluate.hcl.run import Run
from nodevet.expand.terraform import roots
from nodevet.expand.terraform.configuration import Library
from nodevet.expand.terraform.variable_files import variable_sets
from tests.support.expanding import project_in
from tests.support.texts import text_of


def root_module(folder):
    """Return the module in a folder, whose outputs can then be asked for."""
    library = Library(project_in(folder))
    (_, given), *_ = library.project.index.once(variable_sets)[""]
    module = roots.root_module(library, "", given, nowhere(), Run())
    assert module.configuration.faults(module.configuration.files.paths) == []
    return module


def nowhere():
    return text_of("", "nowhere")


def manifest(text):
    return f'resource "kubectl_manifest" "a" {{\n  yaml_body = <<EOT\n{text}EOT\n}}\n'
