"""PowerPoint 97 files made record by record, with what LibreOffice does not write."""

from hashlib import sha1
from io import BytesIO
from struct import pack

import olefile
from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher

from support.documents import SAMPLES

TITLE, BODY, FREE = 0, 1, 4
MASTER_ID, FIRST_SLIDE_ID = 0x8000_0000, 256
_SALT = bytes(range(16))


def atom(kind, body=b"", instance=0, version=0):
    return pack("<HHI", instance << 4 | version, kind, len(body)) + body


def container(kind, *children, instance=0):
    return atom(kind, b"".join(children), instance, version=15)


def text(kind, words, *more):
    return atom(0x0F9F, pack("<I", kind)) + atom(0x0FA0, words.encode("utf-16-le")) + b"".join(more)


def shape(*children, top=0):
    return container(0xF004, atom(0xF010, pack("<4h", top, 0, 500, top + 90)), *children)


def box(content, top=0):
    return shape(container(0xF00D, content), top=top)


def from_outline(index, top=0):
    return box(atom(0x0F9E, pack("<I", index)), top)


def tagged(*records):
    return container(0x1388, container(0x138A, atom(0x138B, b"".join(records))))


def drawing(*shapes):
    return container(0x040C, container(0xF002, container(0xF003, *shapes)))


def slide(*shapes, notes=0):
    return container(0x03EE, atom(0x03EF, pack("<12xIIH2x", MASTER_ID, notes, 1)), drawing(*shapes))


def deck(slides, outlines=(), document=b"", master=b"", resaved=(), password=None):
    """Return a file. `resaved` slides are appended by a quick save, in place of the first ones."""
    entries = [
        atom(0x03F3, pack("<3I2I", 3 + index, 0, 0, FIRST_SLIDE_ID + index, 0))
        + b"".join(outlines[index : index + 1])
        for index in range(len(slides))
    ]
    masters = container(0x0FF0, atom(0x03F3, pack("<5I", 2, 0, 0, MASTER_ID, 0)), instance=1)
    listed = container(0x03E8, masters, container(0x0FF0, *entries), document)
    objects = [listed, container(0x03F8, master), *slides]
    if password:
        objects = [_encrypted(each, password, n) for n, each in enumerate(objects, start=1)]
        objects.append(_session(password))
    stream, edit = _saved(b"", objects, 1, 0, len(objects) if password else None)
    if resaved:
        stream, edit = _saved(stream, resaved, 3, edit, None)
    file = BytesIO((SAMPLES / "shown" / "ppt-lists.ppt").read_bytes())
    ole = olefile.OleFileIO(file, write_mode=True)
    user = bytearray(ole.openstream("Current User").read())
    user[12:20] = pack("<II", 0xF3D1C4DF if password else 0xE391C05F, edit)
    user[20:22] = pack("<H", 4)
    ole.write_stream("Current User", bytes(user))
    size = ole.get_size("PowerPoint Document")
    ole.write_stream("PowerPoint Document", stream.ljust(size, b"\0"))
    return file.getvalue()


def _saved(stream, objects, first, last_edit, session):
    offsets = []
    # As in PowerPoint's own files, the order in the stream is not that of the identifiers.
    for each in reversed(objects):
        offsets.insert(0, len(stream))
        stream += each
    directory = len(stream)
    stream += atom(0x1772, pack(f"<I{len(offsets)}I", len(offsets) << 20 | first, *offsets))
    edit = pack("<IHBB4IHH", 0, 0, 0, 3, last_edit, directory, 1, 99, 1, 0)
    return stream + atom(0x0FF5, edit + (pack("<I", session) if session else b"")), len(stream)


def _encrypted(data, password, block):
    start = sha1(_SALT + password.encode("utf-16-le")).digest()
    key = sha1(start + pack("<I", block)).digest()[:16]
    return Cipher(ARC4(key), None).encryptor().update(data)


def _session(password):
    proof = _encrypted(_SALT + sha1(_SALT).digest(), password, 0)
    header = pack("<8I2x", 12, 0, 0x6801, 0x8004, 128, 1, 0, 0)
    verifier = pack("<I16s16sI20s", 16, _SALT, proof[:16], 20, proof[16:])
    return container(0x2F14, pack("<HHII", 4, 2, 12, len(header)), header, verifier)
