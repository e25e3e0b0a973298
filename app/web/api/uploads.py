"""Pictures from outside the collection, to start a search from."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from .common import TAKES_A_FILE, AllSearches, FileBody, answers_with

router = APIRouter(tags=["Searches"])


class Upload(BaseModel):
    id: str
    width: int
    height: int


@router.post("/uploads", status_code=201, openapi_extra=TAKES_A_FILE)
def upload_picture(searches: AllSearches, data: FileBody) -> Upload:
    """Take a picture file as the body. It does not join the collection."""
    upload_id, width, height = searches.uploads.add(data)
    return Upload(id=upload_id, width=width, height=height)


@router.get("/uploads/{upload_id}", response_class=Response, responses=answers_with("image/png"))
def get_upload(searches: AllSearches, upload_id: str) -> Response:
    """An upload as morelike sees it: upright, in sRGB, at most 2,048 pixels."""
    return Response(searches.uploads.get(upload_id), media_type="image/png")
