"""ZIP, Outlook's formats, S/MIME and uuencoding."""

import base64
import hashlib
import struct

import pytest

from logospot_ops.demo.letters import letter
from logospot_ops.documents.containers.unpacking import unpack, without_parts
from logospot_ops.documents.limits import Limits
from logospot_ops.documents.reading import looks_whole, read_pages
from logospot_ops.errors import EncryptedDocument, UnreadableDocument, UnsupportedDocument
from tests.documents.emails import SIGNATURE_PICTURE, everything_in, message, pdf, smime, uuencoded, zipped
from tests.documents.forms import LETTER, picture, saved
from tests.documents.outlook_files import compound_file, outlook_message, winmail

SECRET = letter(None, subject="Unfit for work")
BOTH = {"Gebühr.pdf": LETTER, "sick note.pdf": SECRET}
SIGNATURES = {"META-INF/manifest.xml": b"<m/>", "META-INF/signatures0.xml": b"<s/>"}
WORD = zipped({"word/document.xml": b"<w/>", "[Content_Types].xml": b"<Types/>"})


def attaching(data, name="file.bin"):
    return bytes(message((data, "application/octet-stream", {"filename": name})))


def mail_of(files):
    return bytes(message(*(pdf(name, data) for name, data in files.items())))


def msg(files):
    return compound_file(outlook_message(files))


def signed_msg(files):
    entity = b"Content-Type: multipart/signed; boundary=s\n\n--s\n" + mail_of(files) + b"\n--s--\n"
    return msg({"smime.p7m": entity})


REWRITTEN = {
    "winmail.dat attached": lambda files: attaching(winmail(files), "winmail.dat"),
    "opaque-signed": lambda files: smime(mail_of(files)),
    "signed twice": lambda files: smime(smime(mail_of(files))),
    "signed winmail.dat": lambda files: smime(attaching(winmail(files))),
    "uuencoded": uuencoded,
    "uuencoded with CRLF": lambda files: uuencoded(files).replace(b"\n \n", b"\n\n").replace(b"\n", b"\r\n"),
}
CLOSED = {
    "zip": zipped,
    "msg": msg,
    "signed msg": signed_msg,
    "msg in msg": lambda files: msg({"": outlook_message(files, header_bytes=24)}),
    "winmail.dat": winmail,
    "winmail.dat in winmail.dat": lambda files: winmail({"": winmail(files)}),
    "zip in p7m": lambda files: smime(zipped(files), form="DER"),
    "p7m as PEM": lambda files: smime(zipped(files), form="PEM"),
    "p7m as base64": lambda files: base64.encodebytes(smime(zipped(files), form="DER")),
    "p7m as one line, attached": lambda files: attaching(base64.b64encode(smime(zipped(files), form="DER"))),
    "ASiC-E": lambda files: zipped({"mimetype": "application/vnd.etsi.asic-e+zip"} | files | SIGNATURES),
    "ASiC without its type": lambda files: zipped(files | SIGNATURES),
    "zip attached": lambda files: attaching(zipped(files)),
    "msg attached": lambda files: attaching(msg(files)),
    "mail in zip": lambda files: zipped({"a.eml": mail_of(files)}),
}


def files_in(path, *limits):
    return {part.name: part.data for part in unpack(path, *limits)}


@pytest.mark.parametrize("form", [*REWRITTEN, *CLOSED])
def test_the_files_come_out_as_they_went_in(form, file_of):
    path = file_of((REWRITTEN | CLOSED)[form](BOTH))
    assert looks_whole(path)
    assert files_in(path) == BOTH


@pytest.mark.parametrize("form", REWRITTEN)
def test_a_copy_has_the_kept_part_in_place_of_its_wrapper(form, file_of):
    copy = without_parts(file_of(REWRITTEN[form](BOTH)), {hashlib.sha256(LETTER).hexdigest()})
    assert files_in(file_of(copy)) == {"Gebühr.pdf": LETTER}
    content = everything_in(copy)
    assert b"Please find it" in content
    for trace in SECRET, b"sick", b"begin 6", b"pkcs7", b"\x78\x9f\x3e\x22":
        assert trace not in content


@pytest.mark.parametrize("form", CLOSED)
def test_a_container_that_cannot_be_rewritten_is_left_out(form, file_of):
    mixed, keep = CLOSED[form](BOTH), {hashlib.sha256(LETTER).hexdigest()}
    assert without_parts(file_of(mixed), keep) is None
    copy = without_parts(file_of(bytes(message(pdf(), pdf("mixed", mixed)))), keep)
    assert set(files_in(file_of(copy)).values()) == {LETTER}


@pytest.mark.parametrize("form", ["zip", "msg", "winmail.dat", "zip in p7m", "uuencoded", "opaque-signed"])
def test_a_container_cut_short_is_never_read_in_part(form, file_of):
    data = (REWRITTEN | CLOSED)[form](BOTH)
    path = file_of(data[: len(data) - 700])
    try:
        (part,) = unpack(path)
    except UnreadableDocument as refusal:
        assert not isinstance(refusal, UnsupportedDocument)
    else:
        assert not looks_whole(file_of(part.data))


def test_a_zip_from_a_mac_gives_only_its_documents_under_their_own_names(file_of):
    files = {"March/": b"", "March/Geb__hr.pdf": LETTER, "__MACOSX/March/._a.pdf": b"x", ".DS_Store": b"x"}
    data = zipped(files | {"../logo.png": SIGNATURE_PICTURE}).replace(b"Geb__hr", "Gebühr".encode())
    assert files_in(file_of(data)) == {"Gebühr.pdf": LETTER, "logo.png": SIGNATURE_PICTURE}


def test_a_zip_is_refused_by_its_unpacked_size_even_if_it_lies(file_of):
    data = zipped({"zeros": bytes(2_000_000)})
    with pytest.raises(UnreadableDocument, match="what it holds is past the limit"):
        files_in(file_of(data), Limits(megabytes=1))
    with pytest.raises(UnreadableDocument, match="damaged"):
        files_in(file_of(data.replace(struct.pack("<I", 2_000_000), struct.pack("<I", 9))))


@pytest.mark.parametrize("data", [WORD, zipped({"mimetype": b"x"}), compound_file({"WordDocument": b"x"})])
def test_an_office_file_stays_whole(data, file_of):
    assert files_in(file_of(attaching(data))) == {"file.bin": data}
    with pytest.raises(UnsupportedDocument, match="Office document"):
        files_in(file_of(data)) or next(read_pages(file_of(data)))


def with_password(data):
    at = data.index(b"PK\x01\x02") + 8
    return data[:at] + b"\x01" + data[at + 1 :]


@pytest.mark.parametrize(
    "make",
    [
        lambda: with_password(zipped(BOTH)),
        lambda: compound_file({"EncryptedPackage": b"x"}),
        lambda: smime(LETTER, "-encrypt -aes256 cert.pem", "DER"),
        lambda: smime(LETTER, "-encrypt -aes-256-gcm cert.pem", "DER"),
        lambda: smime(LETTER, "-encrypt -aes256 cert.pem", "PEM"),
        lambda: b"-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----\n",
    ],
)
def test_an_encrypted_file_stays_whole_and_says_so(make, file_of):
    data = make()
    assert files_in(file_of(attaching(data))) == {"file.bin": data}
    with pytest.raises(EncryptedDocument, match="encrypted"):
        files_in(file_of(data))


def test_a_signed_file_gives_the_file(file_of):
    assert files_in(file_of(attaching(smime(LETTER, form="DER"), "a.pdf.p7m"))) == {"a.pdf": LETTER}


@pytest.mark.parametrize("kind", ["WEBP", "BMP", "GIF"])
def test_further_kinds_of_picture_are_pages(kind, file_of):
    data = saved(picture(60), kind)
    (page,) = read_pages(file_of(data))
    (expected,) = read_pages(file_of(saved(picture(60), "PNG")))
    assert abs(page.image.astype(int) - expected.image).mean() < 2
    assert not looks_whole(file_of(data[: len(data) // 2]))


def test_a_signed_opendocument_file_is_no_container(file_of):
    data = zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": "<a/>"} | SIGNATURES)
    assert files_in(file_of(attaching(data))) == {"file.bin": data}


def test_a_document_among_a_containers_signatures_is_not_lost(file_of):
    assert files_in(file_of(zipped(SIGNATURES | {"META-INF/a.pdf": LETTER}))) == {"a.pdf": LETTER}


def test_the_certificate_of_italian_certified_mail_stays_in_its_message(file_of):
    certificate = b'<?xml version="1.0"?>\n<postacert tipo="posta-certificata"><dati/></postacert>'
    other = b"<!-- <postacert> --><order/>"
    attached = ((data, "application/xml", {"filename": "daticert.xml"}) for data in (certificate, other))
    parts = unpack(file_of(bytes(message(*attached, message(pdf())))))
    assert [part.data for part in parts] == [other, LETTER]
