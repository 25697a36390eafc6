"""Go templates with Sprig's and Helm's functions, evaluated over located values."""

from nodevet.evaluate.gotemplate.evaluator import Evaluator
from nodevet.evaluate.gotemplate.library import Library
from nodevet.evaluate.gotemplate.marks import settled
from nodevet.evaluate.gotemplate.syntax import TemplateSyntaxError

__all__ = ["Evaluator", "Library", "TemplateSyntaxError", "settled"]
