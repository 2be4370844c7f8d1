"""Sample files, and small documents made on the spot."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image, ImageDraw, ImageFont

SAMPLES = Path(__file__).parents[1] / "samples"
PROSE = [
    "The harbour office opens at nine every morning.",
    "Visiting boats should moor along the north quay",
    "and pay their fees before the evening tide.",
    "Fresh water is available beside the old crane.",
]
_OFFICE = "http://schemas.openxmlformats.org"


def zipped(members):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def saved(document, *arguments, **options):
    file = BytesIO()
    document.save(file, *arguments, **options)
    return file.getvalue()


def scan(lines=PROSE, size=32):
    picture = Image.new("L", (size * 28, size * 2 * (len(lines) + 1)), 255)
    font = ImageFont.load_default(size)
    ImageDraw.Draw(picture).text((size, size), "\n".join(lines), 0, font, spacing=size // 2)
    return picture


def docx(body):
    def relationship(kind, target):
        return (
            f'<Relationships xmlns="{_OFFICE}/package/2006/relationships"><Relationship Id="r"'
            f' Type="{_OFFICE}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
            "</Relationships>"
        )

    namespaces = (
        f'xmlns="{_OFFICE}/wordprocessingml/2006/main"'
        f' xmlns:w="{_OFFICE}/wordprocessingml/2006/main"'
        f' xmlns:mc="{_OFFICE}/markup-compatibility/2006"'
        f' xmlns:m="{_OFFICE}/officeDocument/2006/math"'
    )
    return zipped(
        {
            "[Content_Types].xml": "wordprocessingml.document.main",
            "_rels/.rels": relationship("officeDocument", "w/main.xml"),
            "w/_rels/main.xml.rels": relationship("styles", "missing.xml"),
            "w/main.xml": f"<document {namespaces}><body>{body}</body></document>",
        }
    )
