"""Go templates with Sprig's and Helm's functions, evaluated over located values."""

from nodevet.read.gotemplate.evaluator import Evaluator
from nodevet.read.gotemplate.library import Library
from nodevet.read.gotemplate.marks import settled
from nodevet.read.gotemplate.syntax import TemplateSyntaxError

__all__ = ["Evaluator", "Library", "TemplateSyntaxError", "settled"]
