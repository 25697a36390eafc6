"""A chart's `values.schema.json`, by which Helm refuses values."""

import json
from typing import NoReturn

from nodevet.core.diagnostics import Skipped
from nodevet.core.wording import quoted
from nodevet.expand.helm.values import Member
from nodevet.expand.targets import Files


def hold_against_schema(files: Files, member: Member) -> None:
    file = member.chart.read(files, "values.schema.json")
    if file is None:
        return
    import jsonschema_rs

    try:
        schema, linear = json.loads(file.content), jsonschema_rs.RegexOptions()
        validator = jsonschema_rs.validator_for(schema, retriever=_offline, pattern_options=linear)
        errors = list(validator.iter_errors(member.values.plain()))
    except (ValueError, RecursionError, jsonschema_rs.ReferencingError):
        files.untraced.append(member.values)
        return
    for error in errors:
        where = quoted(".".join(map(str, (".Values", *error.instance_path))))
        files.stops.append(Skipped(file.path, f"{where} fails its `{error.kind.name}`"))


def _offline(address: str) -> NoReturn:
    raise ValueError(address)
