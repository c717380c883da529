"""The limits that more than one kind of file can pass, each in one wording."""

from logospot_ops.errors import UnreadableDocument


def check_pages(count: int, limit: int) -> None:
    if count > limit:
        raise UnreadableDocument(f"The file has more pages than the limit of {limit} (limits.pages).")


def check_pixels(width: int, height: int, megapixels: float) -> None:
    if width * height > megapixels * 1e6:
        raise UnreadableDocument(
            f"The file is too large: an image of {width} x {height} pixels is past the limit of "
            f"{megapixels:g} megapixels (limits.megapixels)."
        )


def check_bytes(size: int, megabytes: float, what: str = "it") -> None:
    if size > megabytes * 1e6:
        raise UnreadableDocument(
            f"The file is too large: {what} is past the limit of {megabytes:g} MB (limits.megabytes)."
        )
