import numpy as np
import pytest

from molgraph.locate.rect import Rect
from molgraph.locate.regions import Region
from molgraph.recognise.supergraph import TooManyKeypoints, find_keypoints
from molgraph.recognise.view import RegionTooLarge, View


def test_too_many_keypoints():
    heatmap = np.zeros((400, 400), np.float32)
    heatmap[::3, ::3] = 1
    with pytest.raises(TooManyKeypoints, match="limit is 10,000"):
        find_keypoints(heatmap, np.full((800, 800), 255, np.uint8))


def test_too_large_a_region():
    page = np.zeros((3000, 3000), np.uint8)
    with pytest.raises(RegionTooLarge, match="30,000,000 pixels"):
        View.of(page, Region(Rect.of(page), unit=5))
