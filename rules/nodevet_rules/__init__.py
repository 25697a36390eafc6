"""The rules: a module and a Markdown page each."""
