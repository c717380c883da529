"""What one document may cost. Every default is well above real mail."""

from pydantic import PositiveFloat, PositiveInt

from logospot_ops.toml_files import Table


class Limits(Table):
    megabytes: PositiveFloat = 200
    pages: PositiveInt = 2000
    megapixels: PositiveFloat = 150
    """Of one decoded image."""
    nesting: PositiveInt = 8
    """Messages and portfolios inside one another."""
    seconds: PositiveFloat = 1800
    """For rendering the whole document, and again for reading its text."""
    page_seconds: PositiveFloat = 120
    """For one call of Poppler or Tesseract."""


DEFAULT_LIMITS = Limits()
