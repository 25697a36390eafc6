"""Whether a file that Terraform asks for can be there when it runs."""

from nodevet.core.patterns import regex
from nodevet.discover import names
from nodevet.discover.absence import is_gone
from nodevet.discover.index import Index
from nodevet.discover.pipelines import may_be_made
from nodevet.discover.project import Project

_RUNS_COMMANDS = regex(
    r"(?i)\.(?:sh|bash|ps1|py|mk|hcl|tm)$|(?:^|/)\.(?:github|circleci|buildkite|gitlab)\b"
    r"|(?:makefile|justfile|jenkinsfile|taskfile|buildspec|atlantis|pipelines?)[^/]*$"
)
_WRITES = regex(rb"(?m)^\s*(?:filename|output_path|command)\s*=.*|\s>>?\s*\S+")


def is_never_made(index: Index, path: str) -> bool:
    """Whether it is missing, and nothing in the project may write it before Terraform reads it."""
    if not is_gone(Project(index), path) or may_be_made(index, path):
        return False
    name = names.name_of(path).encode(errors="replace")
    for other in index.store.paths:
        if _RUNS_COMMANDS.search(other) and name in index.searchable(other):
            return False
        is_suspect = other.endswith((".tf", ".tofu")) and name in index.searchable(other)
        if is_suspect and any(name in one for one in _WRITES.findall(index.searchable(other))):
            return False
    return True
