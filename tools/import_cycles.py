"""An import-linter contract: no module imports itself, by any route, when the program runs.

The built-in `acyclic_siblings` misses a cycle through a package's `__init__`, and can leave out
`if TYPE_CHECKING` only by leaving it out of the layers too.
"""

from graphlib import CycleError, TopologicalSorter
from typing import Any

import grimp
from importlinter import Contract, ContractCheck, output


class NoCycles(Contract):
    def check(self, graph: grimp.ImportGraph, verbose: bool, **_: Any) -> ContractCheck:
        running = grimp.build_graph(
            *self.session_options["root_packages"],
            exclude_type_checking_imports=True,
            cache_dir=None,
        )
        needs = {module: _run_by(running, module) for module in sorted(running.modules)}
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1][::-1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check: ContractCheck) -> None:
        output.print_error("\n-> ".join(check.metadata["cycle"]))


def _run_by(graph: grimp.ImportGraph, module: str) -> list[str]:
    """An import also runs each package on the way, but those around the importer have begun."""
    imported = graph.find_modules_directly_imported_by(module)
    on_the_way = {package for one in imported for package in _packages_of(one)}
    return sorted(imported | (on_the_way - _packages_of(module) - {module}))


def _packages_of(module: str) -> set[str]:
    return {module[:end] for end, letter in enumerate(module) if letter == "."}
