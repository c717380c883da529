import cv2
import numpy as np
import pytest
from skimage.filters.rank import entropy

from logospot_ops.retrieval import descriptors
from logospot_ops.retrieval.segmentation import segment
from logospot_ops.retrieval.variants import Variant


def test_each_variant_has_its_own_features_and_the_same_twenty():
    candidate = np.random.default_rng(0).integers(0, 256, (50, 80), np.uint8)
    features = descriptors.describe(candidate)
    parts = {variant: features[columns] for variant, columns in descriptors.COLUMNS.items()}
    assert {variant: len(part) - 20 for variant, part in parts.items()} == {
        "lbp": 59,
        "hog": 81,
        "texture": 6,
    }
    assert parts[Variant.LBP][:59].sum() == pytest.approx(1)
    assert np.linalg.norm(parts[Variant.HOG][:81]) == pytest.approx(1, abs=1e-3)
    assert (parts[Variant.LBP][-20:] == parts[Variant.TEXTURE][-20:]).all()


def test_texture_features_are_those_of_the_usual_filters():
    ink = np.pad(np.random.default_rng(0).integers(0, 2, (16, 16), np.uint8), 10)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(ink, 1), (3, 3))
    filtered = [entropy(ink, np.ones((9, 9))), np.ptp(windows, axis=(2, 3)), windows.std(axis=(2, 3))]
    expected = [image.mean() for image in filtered] + [image.std() for image in filtered]
    assert descriptors.texture_features(ink) == pytest.approx(expected, abs=1e-5)


def test_morphological_features_see_direction_and_holes():
    ink = np.zeros((20, 20), np.uint8)
    ink[2, 5:15] = 1
    assert (descriptors.morphological_features(ink)[:8] * 400).round().tolist() == [6, 0, 0, 0, 10, 0, 0, 0]
    cv2.rectangle(ink, (5, 2), (14, 11), 1)
    assert (descriptors.morphological_features(ink)[-4:] * 400).round().tolist() == [36, 100, 64, 300]


def test_segmentation_joins_a_logos_parts_and_leaves_out_specks_rules_and_text():
    page = np.full((800, 600), 255, np.uint8)
    page[100:160, 100:140] = page[100:160, 142:180] = 0
    page[300:400:2, 300:400:2] = page[500:504, 50:550] = 0
    cv2.putText(page, "Dear Sir or Madam", (50, 600), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 0)
    (box,) = segment(page)
    assert box == pytest.approx([50, 50, 40, 30], abs=1)
