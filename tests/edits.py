"""What people do to a copy of a picture. Each edit takes an RGB image and a random generator."""

import io

from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

_WORDS = ("© Ann Lee 2021", "SAMPLE", "www.example.org", "PROOF", "stock photo")


def resized(image, rng):
    scale = rng.choice([0.35, 0.5, 0.75, 1.5])
    return image.resize((round(image.width * scale), round(image.height * scale)))


def recompressed(image, rng):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=int(rng.integers(20, 60)))
    return Image.open(file).convert("RGB")


def brightened(image, rng):
    return ImageEnhance.Brightness(image).enhance(rng.choice([0.7, 1.2, 1.35, 1.5]))


def cropped(image, rng):
    """A tenth to a fifth of each side goes, often all from one edge."""
    lost = rng.uniform(0.1, 0.2, 2) * image.size
    left, top = lost * rng.uniform(-0.3, 1.3, 2).clip(0, 1)
    return image.crop((left, top, left + image.width - lost[0], top + image.height - lost[1]))


def mirrored(image, rng):
    return ImageOps.mirror(image) if rng.random() < 0.8 else ImageOps.flip(image)


def turned(image, rng):
    return image.rotate(90 * int(rng.integers(1, 4)), expand=True)


def watermarked(image, rng):
    """Words in a corner, across the middle or all over; or on a band, a label or a disc."""
    (width, height), words = image.size, str(rng.choice(_WORDS))
    layer = Image.new("RGBA", image.size)
    draw, ink = ImageDraw.Draw(layer), (255, 255, 255, int(rng.integers(100, 256)))
    small, large = (ImageFont.load_default(max(9, width // share)) for share in (18, 8))
    corner = (0.97 * width, 0.97 * height)
    match rng.integers(6):
        case 0:
            draw.text(corner, words, ink, small, "rd", stroke_width=1, stroke_fill="black")
        case 1:
            draw.text((width / 2, height / 2), words, ink, large, "mm")
            layer = layer.rotate(rng.choice([0, 25]), Image.Resampling.BICUBIC)
        case 2:
            for n in range(12):
                draw.text(
                    (n % 3 * width / 3, (n // 3 + 0.4) * height / 4),
                    words[:8],
                    (*ink[:3], 110),
                    small,
                )
        case 3:
            draw.rectangle((0, 0.87 * height, width, height), (0, 0, 0, ink[3]))
            draw.text(corner, words, "white", small, "rd")
        case 4:
            draw.rectangle(draw.textbbox(corner, f" {words} ", small, "rd"), ink)
            draw.text(corner, f" {words} ", "red", small, "rd")
        case 5:
            draw.circle((0.12 * width, 0.12 * width), 0.08 * width, (220, 30, 30, ink[3]))
            draw.text((0.12 * width, 0.12 * width), "TV", "white", small, "mm")
    return Image.alpha_composite(image.convert("RGBA"), layer).convert("RGB")


def tilted(image, rng):
    angle = rng.uniform(2, 10) * rng.choice([-1, 1])
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=rng.random() < 0.5)


def squashed(image, rng):
    return image.resize((224, 224))


def restyled(image, rng):
    """Grey, or with other contrast, saturation or sharpness."""
    kind = rng.choice(["Color", "Contrast", "Sharpness"])
    return getattr(ImageEnhance, kind)(image).enhance(rng.choice([0.7 * (kind == "Contrast"), 1.5]))


EDITS = (resized, recompressed, brightened, cropped, mirrored, turned, watermarked)


def thrice(image, rng):
    for at in rng.permutation(len(EDITS))[:3]:
        image = EDITS[at](image, rng)
    return image


HARDER_EDITS = (thrice, tilted, squashed, restyled)
