"""An image's details in a table. They come last, so that older columns keep their places."""

from ..catalog.images import Image
from ..spelling import as_text_cell

DETAIL_COLUMNS = "camera,camera_serial,rating,keywords,latitude,longitude"
PLACE_DECIMALS = 7  # a centimetre


def detail_cells(image: Image) -> tuple[object, ...]:
    place = image.place
    return (
        image.camera and as_text_cell(image.camera),
        image.camera_serial and as_text_cell(image.camera_serial),
        image.rating,
        keywords_cell(image.keywords),
        place and round(place.latitude, PLACE_DECIMALS),
        place and round(place.longitude, PLACE_DECIMALS),
    )


def keywords_cell(keywords: list[str]) -> str:
    return as_text_cell("|".join(keyword.replace("|", r"\x7c") for keyword in keywords))


def detail_fields(image: Image) -> dict[str, object]:
    """For JSON, as the REST API has them."""
    return {
        "camera": image.camera,
        "camera_serial": image.camera_serial,
        "rating": image.rating,
        "keywords": image.keywords,
        "place": image.place and vars(image.place),
    }
