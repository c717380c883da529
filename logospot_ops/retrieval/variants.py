"""The ways to search. Importing this loads no OpenCV."""

from enum import StrEnum


class Variant(StrEnum):
    DEFAULT = "default"
    """Descriptors shortlist, and the spotter verifies. The others are the paper's, by cosine alone."""
    LBP = "lbp"
    HOG = "hog"
    TEXTURE = "texture"
