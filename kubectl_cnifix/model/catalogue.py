"""The finding codes. `explain` and the findings page are both made from catalogue.yaml."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import yaml

from kubectl_cnifix.model.yamlio import Loader

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


@dataclass(frozen=True)
class Entry:
    code: str
    severity: Severity
    title: str
    cause: str
    lookalikes: str
    remedy: str
    sources: list[str]


@cache
def catalogue() -> dict[str, Entry]:
    text = files("kubectl_cnifix.model").joinpath("catalogue.yaml").read_text(encoding="utf-8")
    return {code: Entry(code, **entry) for code, entry in yaml.load(text, Loader).items()}
