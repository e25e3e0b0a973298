"""Boxes drawn into a thumbnail, since notebooks and their viewers strip an overlay's styles."""

import io
from collections.abc import Sequence

from PIL import Image, ImageDraw

from ..service.labels import Box

_GIVEN, _PROPOSED, _HALO = "#4fd6a0", "#ffffff", "#1a1c1b"
_LINES_TO_A_SIDE = 120


def outlined(thumbnail: bytes, boxes: Sequence[Box], proposed: Box | None) -> bytes:
    """With the label's boxes in green, or else the region that matched in white."""
    shown = boxes or ([proposed] if proposed else [])
    if not shown:
        return thumbnail
    picture = Image.open(io.BytesIO(thumbnail)).convert("RGB")
    draw, (across, down) = ImageDraw.Draw(picture), picture.size
    line = max(1, round(max(across, down) / _LINES_TO_A_SIDE))
    for colour, width in ((_HALO, line + line // 2), (_GIVEN if boxes else _PROPOSED, line)):
        for x, y, wide, high in (box.fractions for box in shown):
            corners = x * across, y * down, (x + wide) * across, (y + high) * down
            draw.rectangle(corners, outline=colour, width=width)
    picture.save(encoded := io.BytesIO(), "JPEG", quality=85)
    return encoded.getvalue()
