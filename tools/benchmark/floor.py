"""The least that a linter with this stack can do: import typer and PyYAML, and read every file."""

import os

import typer
import yaml

size = 0
for folder, subfolders, names in os.walk("."):
    subfolders[:] = [name for name in subfolders if name != ".git"]
    for name in names:
        path = os.path.join(folder, name)
        if os.path.isfile(path):
            with open(path, "rb") as file:
                size += len(file.read())
typer.echo(f"{size} bytes; PyYAML {yaml.__version__}")
