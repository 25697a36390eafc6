"""YAML and JSON, read as kubectl reads them, with exact positions."""

from nodevet.read.yaml.stream import YamlStream, read_template, read_yaml

__all__ = ["YamlStream", "read_template", "read_yaml"]
