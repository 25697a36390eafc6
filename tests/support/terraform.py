"""Evaluates Terraform in a folder, without the rest of a scan."""

from nodevet.evaluate.hcl.run import Run
from nodevet.evaluate.hcl.scope import Scope, WorkingFolder
from nodevet.expand.terraform.configuration import Library
from nodevet.expand.terraform.modules import Module
from nodevet.expand.terraform.variable_files import automatic_files, inputs_from
from tests.support.expanding import project_in
from tests.support.texts import text_of


def root_module(folder):
    """Return the module in a folder, whose outputs can then be asked for."""
    library = Library(project_in(folder))
    configuration = library.configuration("")
    assert configuration.faults == []
    scope = Scope(Run(), WorkingFolder(library.project, ""), {})
    inputs = inputs_from(library, automatic_files(library, ""), scope, nowhere())
    return Module(library, configuration, scope, inputs)


def nowhere():
    return text_of("", "nowhere")
