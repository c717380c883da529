"""Parsers of untrusted files. They run in the decoder process, which imports little to start quickly."""
