import numpy as np
import pytest

from molgraph.locate.maps import decimate


@pytest.mark.parametrize("step", [3, 6, 17, 21])
def test_solid_ink_stays_solid_however_far_it_is_shrunk(step):
    assert decimate(np.full((2 * step, 3 * step + 1), 255, np.uint8), step).tolist() == [[255] * 3] * 2
