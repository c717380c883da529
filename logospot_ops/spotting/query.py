"""Look for one logo in cut-outs of pages, on the default method's scale of scores."""

import cv2
import numpy as np

from logospot_ops.documents.page import Grey
from logospot_ops.spotting.default import THRESHOLD, DefaultSpotter
from logospot_ops.spotting.gallery import Gallery, Logo
from logospot_ops.spotting.match import Match


class LogoQuery:
    threshold = THRESHOLD

    def __init__(self, logo: Grey) -> None:
        data = cv2.imencode(".png", logo)[1].tobytes()
        self._spotter = DefaultSpotter(Gallery({}, (Logo("", "", data),)))

    def verify(self, cutout: Grey) -> Match | None:
        """The logo's best fit in the cut-out, with the box in its pixels, or None if nothing fits."""
        return next(iter(self._spotter.spot(np.ascontiguousarray(cutout))), None)
