"""The first release's names and stored files, and ways to try them through the command line."""

import json
import shutil

from tests.support.repositories import commit
from tests.support.running import write_files
from tests.support.shared import REPOSITORY

FOLDER = REPOSITORY / "tests/compatibility"
BASELINE = ".nodevet-baseline.json"
_CRD = """
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    spec:
      group: karpenter.sh
      names: {kind: NodePool}
      versions: [{name: v1, served: true, schema: {openAPIV3Schema: {required: [status]}}}]
"""


def released(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def stored_project(folder):
    shutil.copytree(FOLDER / "project", folder, dirs_exist_ok=True)
    commit(folder, {})
    return folder


def change_nodes(folder):
    """Edits that, between them, fill every list in the JSON of `diff`."""
    classes, pools = ((folder / f"plain/{name}.yaml").read_text() for name in ("classes", "pools"))
    unused = classes.partition("---")[0].replace("name: default", "name: unused")
    commit(folder, {"spare/class.yaml": unused, ".git/crd.yaml": _CRD})
    changed = {
        "plain/classes.yaml": classes.replace("20251209", "20250620").replace(
            "20240807", "20251209"
        ),
        "plain/pools.yaml": pools.replace("c5, c6i", "r5"),
        "spare/class.yaml": unused.replace("role: nodes", "role: other"),
        "prod/kustomization.yaml": "resources: [../base, 'https://git.example.com/more']\n",
    }
    write_files(folder, changed)


def disarm_comments(folder):
    for path in FOLDER.glob("project/*/**/*.*"):
        copy = folder / path.relative_to(FOLDER / "project")
        copy.write_bytes(path.read_bytes().replace(b"nodevet: ignore", b"once an ignore:"))


def findings_in(report):
    return sorted(
        "{path}:{line}: {severity} {rule} {object}".format_map(one) for one in report["findings"]
    )


def fields_in(value, path=""):
    """Yield each field as `.findings[].line: number`. Null says nothing about a type."""
    if value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"
    else:
        yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from fields_in(inner, f"{path}.{'*' if path.endswith('.entries') else key}")
    elif isinstance(value, list):
        for inner in value:
            yield from fields_in(inner, f"{path}[]")


def probing_policies(expressions):
    """Settings with a policy for each expression, which fires only where that is known and true."""
    kinds = ["NodePool", "EC2NodeClass", "NodeGroup"]
    policies = [
        {"id": f"probe-{index}", "kind": kinds if "node." in text else kinds[:1], "message": text}
        | {"require": f"!({text})"}
        for index, text in enumerate(expressions)
    ]
    return json.dumps({"kubernetes-version": "1.33", "policies": policies})
