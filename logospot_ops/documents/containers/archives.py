"""The files in a ZIP archive."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress

from logospot_ops.documents.refusals import check_bytes
from logospot_ops.errors import EncryptedDocument, UnsupportedDocument

PACKAGE_MARKS = {"[Content_Types].xml", "mimetype", "Index/Document.iwa", "Index.zip", "META-INF/MANIFEST.MF"}
"""Office, OpenDocument, iWork and Java files are ZIPs too, but each is one document."""
LITTER = re.compile(r"(?:^|/)(?:__MACOSX/.*|\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini|)$", re.I)
"""What Finder and Explorer pack along, and the entries of folders."""
ASIC_TYPE = b"application/vnd.etsi.asic-"
ASIC_FRAME = re.compile(
    r"mimetype|META-INF/[^/]*(?:signature|timestamp|manifest)[^/]*\.(?:xml|p7s|tst)", re.I
)
"""What an ASiC signature container (ETSI EN 319 162) holds besides the signed files."""
ENCRYPTED_FLAG, UTF8_FLAG = 0x1, 0x800


def contents(data: bytes, megabytes: float) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        frame = _signature_frame(archive)
        if PACKAGE_MARKS.intersection(archive.namelist()) - frame:
            return
        entries = (info for info in archive.infolist() if info.filename not in frame)
        members = [(path, info) for info in entries if not LITTER.search(path := _path(info))]
        if not members:
            raise UnsupportedDocument("The ZIP archive holds no files.")
        if any(info.flag_bits & ENCRYPTED_FLAG for _, info in members):
            raise EncryptedDocument("The ZIP archive is encrypted: it needs a password.")
        # zipfile gives no more of a member than its stated size.
        check_bytes(sum(info.file_size for _, info in members), megabytes, "what it holds")
        try:
            for path, info in members:
                with archive.open(info) as member:
                    yield path.rpartition("/")[2], member.read(info.file_size + 1)
        except NotImplementedError:
            raise UnsupportedDocument(
                "The ZIP archive is packed by a method that Logospot cannot unpack, such as Deflate64."
            ) from None


def _signature_frame(archive: zipfile.ZipFile) -> set[str]:
    """The entries that only sign the others. Empty unless it is an ASiC container, whose type is optional."""
    frame = set(filter(ASIC_FRAME.fullmatch, archive.namelist()))
    if "mimetype" not in frame:
        return frame if any("signature" in name for name in frame) else set()
    with archive.open("mimetype") as stated:
        return frame if stated.read(len(ASIC_TYPE)) == ASIC_TYPE else set()


def _path(info: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and some Windows programs write backslashes."""
    path = info.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return path if info.flag_bits & UTF8_FLAG else path.encode("cp437").decode()
    return path
