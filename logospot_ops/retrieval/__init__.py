"""Segment, describe, search and group logos, enrolled or not."""
