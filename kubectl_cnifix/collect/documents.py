"""Turn a file's bytes into JSON or YAML documents and container logs."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import yaml

from kubectl_cnifix.collect.reader import LOG_BYTES, LOG_LINES
from kubectl_cnifix.model import yamlio
from kubectl_cnifix.model.pod import LogKey
from kubectl_cnifix.model.text import redact

MAX_BYTES = 2 * 1024**3

_LOG_START = re.compile(r"^==== START logs for container (\S+) of pod (\S+)/(\S+) ====$", re.M)
_DUMP_TRAILER = re.compile(r"^Cluster info dumped to .*$", re.M)
_SPACE = re.compile(r"(?:\s|^---$)*", re.M)


class Unreadable(Exception):
    """Why a file cannot be used, as the end of a sentence."""


def read_text(stream: BinaryIO) -> str:
    data = bytearray()
    while chunk := stream.read(1 << 24):
        data += chunk
        if len(data) > MAX_BYTES:
            raise too_large()
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif 0 in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    else:
        encoding = "utf-8"
    if data.startswith((b"\x1f\x8b", b"PK\x03\x04")):
        raise Unreadable("it is compressed; unpack it first")
    # Logs may hold any bytes, and files joined with `cat` carry a mark at each joint.
    return data.decode(encoding, errors="replace").replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def too_large() -> Unreadable:
    return Unreadable(f"it is larger than {MAX_BYTES >> 30} GiB; dump only the namespaces of the network plugin")


def split_logs(text: str) -> tuple[list[str], dict[LogKey, str]]:
    """The text between a dump's logs, and the end of each log."""
    between, logs, position = [], {}, 0
    while start := _LOG_START.search(text, position):
        marker = start[0].replace("START", "END", 1)
        end = text.find(marker, start.end())
        if end < 0:
            raise Unreadable(f"it ends inside the log of {start[3]}, so it was cut short; capture it again")
        between.append(text[position : start.start()])
        logs[LogKey(start[2], start[3], start[1])] = text[max(start.end() + 1, end - LOG_BYTES) : end]
        position = end + len(marker)
    between.append(_DUMP_TRAILER.sub("", text[position:]))
    return between, logs


def log_tail(text: str) -> str:
    return redact("\n".join(text[-LOG_BYTES:].split("\n")[-LOG_LINES - 1 :]))


def parse(text: str) -> Iterator[Any]:
    try:
        if re.match(r'\s*(\{\s*["}]|\[\s*[{\[\]])', text):
            yield from _json_stream(text)
        elif text.strip():
            yield from yamlio.load_untrusted(text)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        problem = "it ends too early" if cut else f"line {error.lineno}: {error.msg}"
        raise Unreadable(f"it is not valid JSON ({problem}); capture it again") from None
    except yamlio.LimitError as error:
        raise Unreadable(f"{error}; pass kubectl's own output") from None
    except (yaml.YAMLError, ValueError) as error:
        raise Unreadable(f"it is not valid YAML ({yamlio.describe(error)}); capture it again") from None


def _json_stream(text: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(), 0
    too_deep = yamlio.LimitError(f"it is nested more than {yamlio.MAX_DEPTH} levels deep")
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            document, position = decoder.raw_decode(text, space.end())
        except RecursionError:
            raise too_deep from None
        level = [document]
        for _ in range(yamlio.MAX_DEPTH):
            children = (each.values() if type(each) is dict else each for each in level if type(each) in (dict, list))
            level = [child for group in children for child in group if type(child) in (dict, list)]
        if level:
            raise too_deep
        yield document
