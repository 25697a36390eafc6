"""One policy, `own`, and what became of it."""

import json


def settings(require, kind="NodePool", **more):
    policy = {"id": "own", "kind": kind, "require": require, "message": "No.", **more}
    return {".nodevet.yaml": json.dumps({"policies": [policy]})}


def verdict(report):
    if any("cannot be evaluated" in one["message"] for one in report.of("own")):
        return "fails"
    return "fires" if report.of("own") else "silent"
