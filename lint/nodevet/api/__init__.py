"""All that rules import. What every rule needs is here; each area has a module of its own."""

from nodevet.core.diagnostics import Fault, Problem
from nodevet.core.findings import Finding, Severity
from nodevet.core.platforms import OS, Launcher
from nodevet.core.rules import Rule
from nodevet.core.source import Related, Span
from nodevet.core.text import HOLE, Text
from nodevet.core.units import duration_seconds, quantity
from nodevet.core.values import Mapping, Scalar, Sequence, Value
from nodevet.core.versions import Version
from nodevet.core.wording import closest, counted, edit_distance, listed, quoted
from nodevet.expand.model import Document, Maker, TargetKind
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.controllers import Controller
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.images import Image
from nodevet.resolve.launch_configs import LaunchConfig
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool, Provider
from nodevet.resolve.scan import Scan

__all__ = [
    "HOLE",
    "OS",
    "Controller",
    "Deployment",
    "Document",
    "Fault",
    "Finding",
    "Image",
    "KarpenterObject",
    "LaunchConfig",
    "Launcher",
    "Maker",
    "Mapping",
    "NodeClass",
    "Pool",
    "Problem",
    "Provider",
    "Related",
    "Rule",
    "Scalar",
    "Scan",
    "Sequence",
    "Severity",
    "Span",
    "TargetKind",
    "Text",
    "Value",
    "Version",
    "closest",
    "counted",
    "duration_seconds",
    "edit_distance",
    "listed",
    "quantity",
    "quoted",
]
