"""All that is not a page: images, downloads, the stylesheet and the scripts."""

import mimetypes
from collections.abc import Iterator
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from logospot_ops.mailroom.learning.stored import learned_logos
from logospot_ops.mailroom.sound_copy import sound_copy
from logospot_ops.mailroom.storage.pages import png
from logospot_ops.web import pictures
from logospot_ops.web.problems import Missing
from logospot_ops.web.rendering import STATIC, VERSION
from logospot_ops.web.visit import ThisVisit

router = APIRouter()

PAGE = "/documents/{document_id}/pages/{number}"


@router.get(f"/static/{VERSION}/{{name}}")
def static(name: str) -> Response:
    if name not in STATIC:
        raise Missing("There is no such file.")
    versioned = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(STATIC[name], media_type=mimetypes.guess_type(name)[0], headers=versioned)


@router.get(f"{PAGE}/image")
def image(visit: ThisVisit, document_id: str, number: int) -> Response:
    return _png(png(pictures.stored_page(visit, document_id, number)))


@router.get(f"{PAGE}/thumbnail")
def thumbnail(visit: ThisVisit, document_id: str, number: int) -> Response:
    return _png(pictures.thumbnail(pictures.stored_page(visit, document_id, number)))


@router.get(f"{PAGE}/crop")
def crop(
    visit: ThisVisit, document_id: str, number: int, region: Annotated[pictures.Region, Query()]
) -> Response:
    return _png(pictures.cut_out(visit, document_id, number, region.box))


@router.get("/senders/{key}/logos/{name}")
def logo(visit: ThisVisit, key: str, name: str) -> Response:
    if name not in visit.sender(key).logos:
        raise Missing("There is no such logo.")
    if learned := learned_logos(visit.unscoped.ledger, [name]):
        return _png(pictures.logo_preview(learned[name]))
    return _png(pictures.logo_preview((visit.mailroom.gallery_folder / key / name).read_bytes()))


@router.get("/documents/{document_id}/download")
def download(visit: ThisVisit, document_id: str) -> Response:
    """Never shown: a PDF, SVG or HTML file could run scripts with the visitor's login."""
    document = visit.readable(document_id)
    if document.purged_at:
        raise Missing(f"{document.name} has been purged from the archive.")
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(document.name, safe='')}",
        "Content-Length": str(document.size),
    }
    with sound_copy(visit.unscoped, document) as path:
        file = path.open("rb")
    return StreamingResponse(_chunks(file), media_type="application/octet-stream", headers=headers)


def _png(data: bytes) -> Response:
    return Response(data, media_type="image/png")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while chunk := file.read(1 << 20):
            yield chunk
