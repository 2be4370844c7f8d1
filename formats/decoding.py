"""Bytes to text."""

from turbohtml.detect import Detection, detect


def decode(data: bytes, charset: str = "") -> str:
    """`charset` is what a server has stated."""
    stated = charset and detect(data, Detection(allowed=frozenset({"utf-8", charset}))).codec
    return data.decode(stated or detect(data).codec or "utf-8").removeprefix("\ufeff")
