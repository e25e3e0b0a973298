"""What the viewer asks for when it zooms."""

import io

import numpy as np
import pytest
from PIL import Image

from morelike.decoding.rendering import RenderJob, render
from tests.decoding.cards import LIMIT, card, corners, dng


@pytest.mark.parametrize("turned_already", [False, True])
def test_a_raw_with_a_small_preview_is_developed_only_for_a_zoom(turned_already):
    preview = card(width=300, height=200)
    preview = np.rot90(preview, -1).copy() if turned_already else preview
    data = dng(card(width=600, height=400), preview, orientation=6)
    usual, zoomed = (
        Image.open(io.BytesIO(render(RenderJob(data, LIMIT, side)).data)) for side in (2048, 8192)
    )
    assert (usual.size, zoomed.size) == ((200, 300), (400, 600))
    assert np.abs(np.subtract(corners(usual), corners(zoomed))).max() < 70
