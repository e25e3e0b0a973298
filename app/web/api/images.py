"""Images, their folders and their pixels. Files are served by id only."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from ...decoding.kinds import media_type
from ...errors import NotFoundError
from ...searches.history import is_in_a_history
from ...settings import MAX_PATH_LENGTH
from .common import Image, Page, Paging, TheCollection, answers_with

router = APIRouter(tags=["Images"])

PathQuery = Annotated[str, Query(max_length=MAX_PATH_LENGTH)]
_CACHED = {"Cache-Control": "private, max-age=3600"}


class Folder(BaseModel):
    path: str
    name: str


@router.get("/images")
def list_images(
    collection: TheCollection, window: Paging, folder: PathQuery = "", path: PathQuery = ""
) -> Page[Image]:
    """The images in path order: all, those anywhere under `folder`, or the one at `path`."""
    catalog = collection.catalog
    if path:
        inside = path.startswith(f"{folder.strip('/')}/") or not folder.strip("/")
        found = catalog.images(catalog.rows_at([path]).values()) if inside else []
        found, total = window.of(found), len(found)
    else:
        found, total = catalog.page(folder, window.limit, window.offset)
    return Page(items=[Image.of(image) for image in found], total=total)


@router.get("/folders")
def list_folders(collection: TheCollection, window: Paging, parent: PathQuery = "") -> Page[Folder]:
    """The folders directly under `parent` that hold any image."""
    paths = collection.catalog.subfolders(parent)
    items = [Folder(path=path, name=path.rpartition("/")[2]) for path in window.of(paths)]
    return Page(items=items, total=len(paths))


@router.get("/images/{image_id}")
def get_image(collection: TheCollection, image_id: str) -> Image:
    """One image, even if its file is missing."""
    return Image.of(collection.catalog.image(image_id))


@router.get("/images/{image_id}/burst")
def list_burst(collection: TheCollection, image_id: str, window: Paging) -> Page[Image]:
    """The near-identical shots that this image belongs with, itself included."""
    shots = collection.catalog.burst(collection.catalog.image(image_id).row)
    return Page(items=[Image.of(shot) for shot in window.of(shots)], total=len(shots))


@router.get(
    "/images/{image_id}/thumbnail", response_class=Response, responses=answers_with("image/jpeg")
)
def get_thumbnail(collection: TheCollection, image_id: str) -> Response:
    """An upright sRGB JPEG of up to 480 pixels. It outlasts its file only for a marked image."""
    image = collection.catalog.image(image_id)
    if image.missing and not is_in_a_history(collection.database, image_id):
        raise NotFoundError(f"The file {image.path!r} is no longer in the collection.")
    data = collection.pictures.thumbnail(image)
    return Response(data, media_type="image/jpeg", headers=_CACHED)


@router.get(
    "/images/{image_id}/preview", response_class=Response, responses=answers_with("image/jpeg")
)
def get_preview(collection: TheCollection, image_id: str) -> Response:
    """An upright sRGB JPEG of up to 2,048 pixels."""
    data = collection.pictures.preview(collection.catalog.image(image_id))
    return Response(data, media_type="image/jpeg", headers=_CACHED)


@router.get("/images/{image_id}/original", response_class=Response, responses=answers_with("*/*"))
def get_original(collection: TheCollection, image_id: str) -> Response:
    """The file as it is on disk."""
    image = collection.catalog.image(image_id)
    location = collection.pictures.location(image)
    return FileResponse(
        location,
        media_type=media_type(location),
        filename=image.path.rpartition("/")[2],
        content_disposition_type="inline",
        headers={"Cache-Control": "private, no-cache"},
    )
