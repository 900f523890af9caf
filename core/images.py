"""The images in a message's blocks, as OpenAI, Anthropic, Gemini, Ollama and Inspect write them."""

import base64
import re
from hashlib import sha256
from typing import Any

from llm_triage.core.turns import Image

BLOCK_TYPES = ("image_url", "input_image", "image", "computer_screenshot")
_DATA_URL = re.compile(r"data:([\w.+/-]*)(?:;[\w=.+-]+)*?;base64,", re.IGNORECASE)
_SOURCE_KEYS = ("image_url", "source", "image", "url", "file_id")
_ANY_TYPE = "application/octet-stream"
# How each kind of file begins in base64. Ollama sends nothing else, and other logs may name the wrong type.
_OPENINGS = {"iVBORw0KGg": "image/png", "/9j/": "image/jpeg", "R0lGOD": "image/gif", "UklGR": "image/webp"}


def as_image(value: Any) -> Image | None:
    """From an address, a `data:` URL, or a block that holds either. None if the block names no picture."""
    if isinstance(value, str):
        if header := _DATA_URL.match(value):
            return embedded(value[header.end() :], header[1])
        if value.startswith(tuple(_OPENINGS)):
            return embedded(value, None)
        return Image(url=value) if value else None
    if not isinstance(value, dict):
        return None
    if isinstance(data := value.get("data") or value.get("base64"), str):
        return (
            as_image(data)
            if _DATA_URL.match(data)
            else embedded(data, value.get("media_type") or value.get("mime_type"))
        )
    found = next(filter(None, (as_image(value.get(key)) for key in _SOURCE_KEYS)), None)
    return found or (Image(digest=value["digest"]) if isinstance(value.get("digest"), str) else None)


def embedded(encoded: str, media_type: Any) -> Image:
    """From base64, in either alphabet. The same bytes are the same image, however they were written."""
    try:
        content = base64.b64decode("".join(encoded.split()).rstrip("=") + "==", altchars=b"-_")
    except ValueError:  # A log may shorten or mask a picture. What is left still tells it from others.
        return Image(url=encoded)
    named = media_type if re.fullmatch(r"image/[\w.+-]+", str(media_type), re.ASCII) else _ANY_TYPE
    media_type = next((kind for opening, kind in _OPENINGS.items() if encoded.startswith(opening)), named)
    return Image(digest=sha256(content).hexdigest(), data=data_url(content, media_type))


def unpacked(url: str) -> tuple[bytes, str]:
    """The inverse of `data_url`."""
    header, _, encoded = url.partition(";base64,")
    return base64.b64decode(encoded), header.removeprefix("data:")


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type.lower()};base64,{base64.b64encode(content).decode()}"
