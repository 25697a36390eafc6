"""All that rules import. What every rule needs is here; each area has a module of its own."""

from nodevet.core.findings import Finding, Severity
from nodevet.core.journal import Fault, Problem
from nodevet.core.platforms import OS, Launcher
from nodevet.core.rules import Rule
from nodevet.core.source import Related, Span
from nodevet.core.text import HOLE, Text
from nodevet.core.units import duration_seconds, quantity
from nodevet.core.values import Mapping, Node, Scalar, Sequence
from nodevet.core.versions import Version
from nodevet.core.wording import closest, counted, edit_distance, listed, quoted
from nodevet.expand.model import BundleKind, Document, Maker
from nodevet.resolve.classes import NodeClass
from nodevet.resolve.controllers import Controller
from nodevet.resolve.deployment import Deployment
from nodevet.resolve.images import Image
from nodevet.resolve.machines import Machine
from nodevet.resolve.objects import KarpenterObject
from nodevet.resolve.pools import Pool, Provider
from nodevet.resolve.scan import Scan

__all__ = [
    "HOLE",
    "OS",
    "BundleKind",
    "Controller",
    "Deployment",
    "Document",
    "Fault",
    "Finding",
    "Image",
    "KarpenterObject",
    "Launcher",
    "Machine",
    "Maker",
    "Mapping",
    "Node",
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
    "Text",
    "Version",
    "closest",
    "counted",
    "duration_seconds",
    "edit_distance",
    "listed",
    "quantity",
    "quoted",
]
