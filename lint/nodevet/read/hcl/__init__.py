"""HCL, the syntax of Terraform, OpenTofu, Terragrunt and Packer, with exact positions."""

from nodevet.read.hcl.parser import parse_body, parse_template
from nodevet.read.hcl.syntax import Attribute, Block, Body, HclError

__all__ = ["Attribute", "Block", "Body", "HclError", "parse_body", "parse_template"]
