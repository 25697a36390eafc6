"""Advice that several rules give."""

TOML_1_0 = "Keep each inline table on one line with no comma at its end, and write `\\u` for `\\x`."
