"""Finds what may be a secret, so that it is never printed.

It parses nothing: the text may be of any format, several nested ones, or too broken to read.
"""
