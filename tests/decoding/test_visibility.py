"""Pictures that would look blank, or lack a part, if their values were shown as they are."""

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.decoding.cards import assert_shows, by_pillow, by_tifffile, card, deep, read, shown


def art(fill, outline=None, side=128):
    image = Image.new("RGBA", (side, side))
    box = (side // 4, side // 4, 3 * side // 4, 3 * side // 4)
    ImageDraw.Draw(image).ellipse(box, fill, outline, width=side // 40)
    return np.array(image)


def ground_and_middle(data, **options):
    image = shown(data, **options).convert("L")
    return image.getpixel((0, 0)), image.getpixel((image.width // 2, image.height // 2))


@pytest.mark.parametrize(
    "write",
    [
        lambda p: by_pillow(p, "PNG"),
        lambda p: by_pillow(p, "PNG", "LA"),
        lambda p: imagecodecs.png_encode(deep(p)),
        lambda p: by_pillow(p, "GIF"),
        lambda p: by_pillow(p, "WEBP"),
        lambda p: by_pillow(p, "AVIF", speed=10),
        lambda p: by_pillow(p, "ICO"),
        lambda p: by_pillow(p, "TGA"),
        lambda p: by_tifffile(p, extrasamples=["assocalpha"]),
        lambda p: imagecodecs.jpegxl_encode(p, lossless=True, effort=1),
    ],
)
def test_white_art_on_transparency_shows(write):
    ground, middle = ground_and_middle(write(art("white")))
    assert middle - ground > 150


@pytest.mark.parametrize("fill", ["#f4f0e0", "#ffffff60"])
def test_cream_and_half_clear_art_shows(fill):
    ground, middle = ground_and_middle(by_pillow(art(fill), "PNG"))
    assert middle - ground > 60


def test_white_and_black_art_side_by_side_both_show():
    image = shown(by_pillow(np.hstack([art("white"), art("black")]), "PNG"), 256).convert("L")
    white, ground, black = (image.getpixel((x, 64)) for x in (64, 128, 192))
    assert white - ground > 60 < ground - black


def test_a_small_white_word_beside_a_large_coloured_mark_shows():
    pixels = np.hstack([art("red", side=256), np.zeros((256, 256, 4), np.uint8)])
    pixels[120:136, 260:500:3] = 255
    assert ground_and_middle(by_pillow(pixels, "PNG"))[0] < 128


def test_what_shows_on_white_stays_on_white():
    window = np.full((128, 128, 4), 255, np.uint8)
    window[40:90:8, 20:100, :3] = 0
    window[:4, :4] = 0
    fringed = art("teal", "white", 40)
    for pixels in (art("white", "black"), art("white", "black", 1600), fringed, window):
        assert ground_and_middle(by_pillow(pixels, "PNG"))[0] == 255


def test_a_crop_has_the_backdrop_of_the_whole_picture():
    data = by_pillow(art("white", side=1200), "PNG")
    assert ground_and_middle(data, box=(0, 0, 0.1, 0.1))[0] == ground_and_middle(data)[0] < 128


def stripes(classes):
    return np.tile(np.repeat(np.array(classes, np.uint8), 16), (32, 1))


def levels(data):
    return np.asarray(shown(data, 2048).convert("L"))[16, 8::16].tolist()


@pytest.mark.parametrize("classes", [(0, 1), (0, 1, 2), (1, 2, 3), (0, 7, 26, 33), (0, 1, 2, 255)])
@pytest.mark.parametrize(
    "write",
    [
        *(
            lambda p, kind=kind: by_pillow(p, kind)
            for kind in ("PNG", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")
        ),
        lambda p: by_pillow(p, "PNG", "RGB"),
        lambda p: by_pillow(p, "PNG", "RGBA"),
        lambda p: by_pillow(p, "TIFF", "P"),
        lambda p: by_pillow(p, "WEBP", lossless=True),
        lambda p: by_tifffile(p.astype(np.int32)),
    ],
)
def test_a_class_mask_looks_the_same_at_any_depth_and_shows_each_class(write, classes):
    found = levels(write(stripes(classes)))
    assert found == levels(by_pillow(stripes(classes).astype(np.uint16), "PNG"))
    assert (np.diff(found) > 40).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_tiny_class_is_told_from_the_others(dtype):
    mask = stripes([0, 1] * 8).astype(dtype)
    mask[16, 8] = 2
    assert levels(by_pillow(mask, "PNG"))[:3] == [255, 128, 0]


@pytest.mark.parametrize(
    "pixels",
    [
        np.random.default_rng(0).poisson(3, (32, 64)).astype(np.uint8),
        stripes(range(40)),
        stripes([30, 45]),
        stripes([0, 255]),
        card() // 5,
    ],
    ids=["grain", "gradient", "dark greys", "black and white", "dusk"],
)
def test_a_dark_picture_is_not_taken_for_a_mask(pixels):
    assert np.array_equal(
        shown(by_pillow(pixels, "PNG"), 2048), Image.fromarray(pixels).convert("RGB")
    )


def stains(count, without=None):
    """Noisy channels of unlike strength, each with a square in a place of its own."""
    stack = np.random.default_rng(0).normal(300, 3, (count, 32, 16 * count + 16))
    for number in set(range(count)) - {without}:
        stack[number, 10:22, 16 * number + 2 : 16 * number + 14] += 200 if number % 2 else 20_000
    return stack.astype(np.uint16)


def among_slices(stack):
    return np.stack([stack, 0 * stack, 0 * stack])


GREY = {"photometric": "minisblack"}
LAYOUTS = {
    "ImageJ": lambda s: by_tifffile(s, imagej=True, metadata={"axes": "CYX"}),
    "ImageJ slices": lambda s: by_tifffile(among_slices(s), imagej=True, metadata={"axes": "ZCYX"}),
    "ImageJ, one page": lambda s: by_tifffile(
        s, imagej=True, truncate=True, metadata={"axes": "CYX"}
    ),
    "OME": lambda s: by_tifffile(s, ome=True, metadata={"axes": "CYX"}, **GREY),
    "OME slices first": lambda s: by_tifffile(
        among_slices(s).swapaxes(0, 1), ome=True, metadata={"axes": "CZYX"}, **GREY
    ),
    "named axes": lambda s: by_tifffile(s, metadata={"axes": "CYX"}, compression="zlib", **GREY),
    "planes": lambda s: by_tifffile(s, planarconfig="separate", **GREY),
    "floats": lambda s: by_tifffile(s / np.float32(7), planarconfig="separate", **GREY),
    "samples": lambda s: by_tifffile(np.dstack(s), planarconfig="contig", **GREY),
}


def squares(data):
    """The colour of each channel's square, and last that of the ground."""
    return np.asarray(shown(data, 2048), int)[12:20, 8::16].mean(axis=0)


@pytest.mark.parametrize("count", [2, 3, 4, 7, 40])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_channel_shows_in_a_hue_of_its_own(layout, count):
    *colours, ground = squares(LAYOUTS[layout](stains(count)))
    assert (np.max(colours, axis=1) > ground.max() + 100).all()
    assert len({tuple(colour // 40) for colour in colours[:6]}) == len(colours[:6])


@pytest.mark.parametrize("count", [2, 6])
def test_an_array_that_was_saved_row_by_row_is_one_picture(count):
    stack = stains(count)
    assert np.array_equal(
        squares(by_tifffile(np.dstack(stack))), squares(LAYOUTS["samples"](stack))
    )


@pytest.mark.parametrize("count", [3, 4])
def test_channels_show_though_their_writer_called_them_rgb_and_alpha(count):
    data = by_tifffile(stains(count), photometric="rgb", planarconfig="separate")
    *colours, ground = squares(data)
    assert (np.max(colours, axis=1) > ground.max() + 100).all()


def test_an_empty_channel_stays_dark_and_leaves_the_others_their_hues():
    full, negative = (squares(LAYOUTS["ImageJ"](stains(2, without))) for without in (None, 1))
    np.testing.assert_allclose(negative[0], full[0], atol=20)
    assert negative[1:].max() < 30


def test_a_stack_that_is_cut_short_shows_the_channels_that_are_there():
    data = LAYOUTS["ImageJ, one page"](stains(4))
    assert (squares(data[: len(data) * 3 // 4])[:2].max(axis=1) > 200).all()


def test_slices_and_pages_are_not_taken_for_channels():
    for options in ({"imagej": True, "metadata": {"axes": "ZYX"}}, GREY):
        assert squares(by_tifffile(stains(2), **options))[1].max() < 10


def test_a_selection_that_photoshop_saved_is_not_taken_for_a_channel():
    samples = np.dstack([card(), card(1)[::-1, :, 0]])
    tags = [(34377, "B", 4, b"8BIM")]
    assert_shows(by_tifffile(samples, photometric="rgb", extrasamples=[0], extratags=tags))


def test_stacks_that_share_their_first_channel_differ():
    one, other = (read(LAYOUTS["ImageJ"](stains(2, without))) for without in (None, 1))
    assert one.pixel_hash != other.pixel_hash
