"""Look for one logo in cut-outs of pages, on the default method's scale of scores."""

from functools import cached_property

import numpy as np

from logospot_ops.documents.page import PAGE_DPI, Box, Grey
from logospot_ops.spotting.default.alignment import Pyramid
from logospot_ops.spotting.default.forms import forms_of, prints_of
from logospot_ops.spotting.default.keypoints import find_keypoints, keypoint_rows, propose_by_keypoints
from logospot_ops.spotting.default.layout import dark_shapes, light_shapes
from logospot_ops.spotting.default.neighbours import Lookup
from logospot_ops.spotting.default.pose import Pose
from logospot_ops.spotting.default.shapes import propose_by_shapes, shape_rows
from logospot_ops.spotting.default.verifying import Candidate, Verifier
from logospot_ops.spotting.match import THRESHOLD, Match
from logospot_ops.spotting.threads import hold_libraries_to_one_thread

POSES = 4


class LogoQuery:
    """Its matches name no sender, and their boxes are in the cut-out's pixels."""

    threshold = THRESHOLD

    def __init__(self, logo: Grey, dpi: float = PAGE_DPI) -> None:
        """`logo` may be a loose crop of any size; `dpi` is that of the cut-outs."""
        hold_libraries_to_one_thread()
        self.forms = forms_of(logo)
        self._pixel = PAGE_DPI / dpi
        self._verifier = Verifier(self.forms, self._pixel)

    def verify(self, cutout: Grey) -> Match | None:
        """The logo's best fit anywhere in the cut-out, or None if nothing comes near."""
        if not self.forms or not cutout.size:
            return None
        page = Pyramid(cutout)
        level = page.level_for(2 / self._pixel)
        image, zoom = page.levels[level], 2**level
        keypoints = find_keypoints(image, [Box(0, 0, *image.shape[::-1])], zoom)
        dark = np.vstack([dark_shapes(image), [0, 0, *image.shape[::-1]]])
        poses = [
            *propose_by_keypoints(self._keypoints, keypoints, POSES),
            *propose_by_shapes(self._shapes, image, dark, light_shapes(image), zoom, POSES),
        ]
        best = self._best(page, poses)
        return best[0] if best else None

    def check(self, cutout: Grey, pose: Pose) -> tuple[Match, Pose] | None:
        """Far cheaper, given a rough pose of one of `forms`. The corrected pose comes back with the match."""
        return self._best(Pyramid(cutout), [pose])

    def _best(self, page: Pyramid, poses: list[Pose]) -> tuple[Match, Pose] | None:
        for fit in self._verifier.verify(page, list(map(Candidate, poses))):
            return Match("", "", fit.score, fit.box, fit.pose.angle, fit.plain), fit.pose
        return None

    @cached_property
    def _keypoints(self) -> Lookup:
        return Lookup.of(*keypoint_rows([*map(prints_of, self.forms)]))

    @cached_property
    def _shapes(self) -> Lookup:
        return Lookup.of(*shape_rows([*map(prints_of, self.forms)]))
