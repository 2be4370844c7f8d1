"""Make archives, mail and mailboxes."""

import re
import tarfile
from email.message import EmailMessage
from io import BytesIO


def as_bytes(data):
    return data if isinstance(data, bytes) else data.encode()


def tarred(members, mode="w:gz", **options):
    with tarfile.open(fileobj=(file := BytesIO()), mode=mode, **options) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(data))
            archive.addfile(info, BytesIO(as_bytes(data)))
    return file.getvalue()


def mail(subject, body="See you at the quay.", attachments=()):
    """A message whose id is made of its subject."""
    message = EmailMessage()
    message["From"], message["To"] = "Ada Reed <ada@example.org>", "crew@example.org"
    message["Date"], message["Subject"] = "Sat, 09 Mar 2024 10:30:00 +0100", subject
    message["Message-ID"] = f"<{re.sub('[^a-z0-9]', '', subject.lower())}@example.org>"
    message.set_content(body)
    for name, data in dict(attachments).items():
        message.add_attachment(as_bytes(data), "application", "octet-stream", filename=name)
    if attachments:
        message.set_boundary("between-the-parts")
    return message


def mailbox(*messages):
    start = b"From ada@example.org Sat Mar  9 10:30:00 2024\n"
    return b"".join(
        start + message.as_bytes().replace(b"\nFrom ", b"\n>From ") + b"\n" for message in messages
    )
