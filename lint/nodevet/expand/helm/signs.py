"""Tells, from unrendered text, what a chart may render. A wrong yes costs only time."""

from __future__ import annotations

import re

from nodevet.catalogue import KINDS

_GROUP = r"karpenter\.(?:sh|k8s\.aws)/"
_KINDS = "NodePool|EC2NodeClass|Provisioner|AWSNodeTemplate|NodeOverlay"
RELEASE_KINDS = KINDS["release"].names

NODE_API = re.compile(rf"{_GROUP}(?:v[0-9]|\{{\{{|%[sv]|\")|kind\W{{1,5}}(?:{_KINDS})\b")
RELEASE_OBJECT = re.compile(rf"kind: *[\"']?(?:{'|'.join(RELEASE_KINDS)})\b")
MUTATION = re.compile(r"\b(?:set|unset|merge|mergeOverwrite|mustMerge\w*)\s")
# What such a template does to the values, the templates that Helm renders after it see.
VALUES_MUTATION = re.compile(rf"{MUTATION.pattern}+\(?(?:\$?\.Values|[$.]\s)")
