"""Bytes to text."""

from turbohtml.detect import detect


def decode(data: bytes, charset: str = "") -> str:
    return data.decode(detect(data).codec or "utf-8").removeprefix("\ufeff")
