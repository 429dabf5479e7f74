"""Find the line that decides a log, whether it is plain, klog, logrus or JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from kubectl_cnifix.diagnose import signatures
from kubectl_cnifix.diagnose.signatures import DIAL, Signature
from kubectl_cnifix.model.text import printable

LONGEST_LINE = 2000

_PREFIXES = (
    re.compile(r"(?P<level>[IWEF])\d{4} [\d:.]+ +\d+ \S+\] "),
    re.compile(r"[\d-]{10}[ T][\d:.]+Z? \[(?P<level>[A-Z]+)\]\[\d+\] (?:(?:\S+ \d+|\S*<nil> <nil>): )?"),
    re.compile(r'(?:time="?[^ "]+"? )?level=(?P<level>\w+) (?:msg=)?'),
    re.compile(r"(?P<level>DEBU|INFO|WARN|ERRO|FATA)(?::|\[\S+\]) (?:[\d/]{10} [\d:.]+ )?"),
)
_COMPLAINT = re.compile(r"(?i)\b(?:error|err=|fail|unable|could ?n.t|cannot|can't|denied|invalid|panic|fatal)")
_NO_LOG = ("unable to retrieve container logs", "Request log error", "failed to try resolving symlinks")
_API_KINDS = (DIAL, "token-rejected", "api-certificate-rejected", "rbac-denied")


class Line(NamedTuple):
    # D, I, W, E, F or P for panic; empty where the format has no levels.
    level: str
    text: str

    @property
    def complains(self) -> bool:
        return self.level in ("W", "E", "F", "P") or (self.level != "D" and bool(_COMPLAINT.search(self.text)))


class Match(NamedTuple):
    signature: Signature
    line: str
    details: Mapping[str, str]


def lines(log: str) -> Iterator[Line]:
    """Newest first."""
    for raw in reversed(log.split("\n")):
        if raw.strip() and not raw.startswith(_NO_LOG) and not signatures.NOISE.search(raw[:LONGEST_LINE]):
            yield _read(raw)


def _read(raw: str) -> Line:
    if raw.startswith("{"):
        try:
            record = json.loads(raw)
            level = str(record.get("level") or record.get("severity") or ("error" if "err" in record else ""))
            parts = (str(record[key]) for key in ("msg", "message", "error", "err", "log") if key in record)
            return Line(level[:1].upper(), _clip(": ".join(parts) or raw))
        except (ValueError, RecursionError):
            pass
    text = _clip(raw)
    prefix = next(filter(None, (pattern.match(text) for pattern in _PREFIXES)), None)
    return Line(prefix["level"][0].upper(), text[prefix.end() :]) if prefix else Line("", text)


def _clip(text: str) -> str:
    half, text = LONGEST_LINE // 2, text.replace("\N{NO-BREAK SPACE}", " ")
    return printable(text if len(text) <= LONGEST_LINE else f"{text[:half]} ... {text[-half:]}").strip()


@lru_cache(maxsize=4096)
def match_line(text: str) -> Match | None:
    for signature, pattern in signatures.compiled():
        if found := pattern.search(text):
            return Match(signature, text, {key: value for key, value in found.groupdict().items() if value})
    return None


def decisive(log: str) -> Match | None:
    """The last complaint that names a fault, unless the program got past it or died of something else."""
    fallback = None
    connected = died_otherwise = False
    for line in lines(log):
        connected = connected or bool(signatures.CONNECTED.search(line.text))
        match = match_line(line.text) if line.complains or not line.level else None
        if match is None:
            died_otherwise = died_otherwise or (line.level == "F" and len(line.text) > 40)
        elif match.signature.kind in _API_KINDS and connected:
            continue
        elif match.signature.weak:
            fallback = fallback or match
        elif not died_otherwise or line.level in ("E", "F", "") or match.signature.kind not in _API_KINDS:
            return match
    return fallback


def last_complaints(log: str, most: int = 3) -> list[str]:
    """What to show when no signature fits: the last errors, or else the last lines."""
    every = list(lines(log))
    errors = [line for line in every if line.level in ("E", "F", "P") or (not line.level and line.complains)]
    chosen = errors or [line for line in every if line.complains] or every
    return list(dict.fromkeys(line.text for line in chosen))[:most][::-1]
