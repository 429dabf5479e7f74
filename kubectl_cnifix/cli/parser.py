"""Commands, flags and help."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import NoReturn

from kubectl_cnifix.cli import values
from kubectl_cnifix.model.errors import UserError

PROGRAM = "kubectl cnifix"

# Summary, then examples.
COMMANDS = {
    "check": (
        "Name what is broken or about to be",
        "check",
        "check --target-version 1.35",
        "check --from dump/ -o json",
    ),
    "apply": (
        "Fix it, verify, and roll back on failure",
        "apply --dry-run",
        "apply",
        "apply --api-server [2001:db8::10]:6443",
    ),
    "undo": ("Revert the last apply", "undo --dry-run", "undo --yes"),
    "matrix": ("Print the compatibility matrix", "matrix calico", "matrix --target-version 1.35"),
    "explain": ("Describe a finding code", "explain", "explain route-missing"),
    "snapshot": ("Save what check reads, without secrets", "snapshot cluster.json"),
    "version": ("Print the version and the matrix's date", "version"),
}

_CONNECTION = {
    "--kubeconfig": "the kubeconfig file; no others are merged",
    "--context": "the kubeconfig context",
    "--cluster": "the kubeconfig cluster",
    "--user": "the kubeconfig user",
    "--token": "a bearer token",
    "--username": "a user name for basic authentication",
    "--password": "a password for basic authentication",
    "--as": "a user to impersonate",
    "--as-uid": "a UID to impersonate",
    "--certificate-authority": "the CA certificate file",
    "--client-certificate": "the client certificate file",
    "--client-key": "the client key file",
    "--tls-server-name": "the name to expect in the server's certificate",
}
_SWITCHES = ("--insecure-skip-tls-verify", "--disable-compression")
_VERBOSE = ("-v", "--v")
_BARE = (*_SWITCHES, "-h", "--help", "--yes", "-y", "--dry-run", "--no-rollback", "--force-conflicts")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}; see `{self.prog} --help`")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser, commands = build()
    words = command_first(_spelled_out(argv))
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    options, extra = parser.parse_known_args(["version"] if words == ["--version"] else words or ["--help"])
    if extra:
        # What follows a mistyped flag may be a token.
        commands[options.command].error(f"{extra[0].partition('=')[0]} is not expected here")
    return options


def _spelled_out(argv: Sequence[str]) -> list[str]:
    """Give kubectl's optional values explicitly, so that argparse does not take the next word for one."""
    words: list[str] = []
    for word in argv:
        if words[-1:] == ["--v=1"] and word.isdecimal():
            words[-1] = f"--v={word}"
        else:
            words.append(f"{word}=true" if word in _SWITCHES else "--v=1" if word in _VERBOSE else word)
    return words


def command_first(words: list[str]) -> list[str]:
    """Flags may come before the command, as in kubectl."""
    index = 0
    while index < len(words) and words[index].startswith("-"):
        word = words[index]
        index += 1 if "=" in word or word in _BARE or (len(word) > 2 and word[1] != "-") else 2
    found = index < len(words) and words[index] in (*COMMANDS, "help")
    return (
        [words[index], *words[:index], *words[index + 1 :]]
        if found
        else [each for each in words if each in ("-h", "--help", "--version")] or words[index:][:1]
    )


def build() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = _Parser(
        prog=PROGRAM,
        usage="%(prog)s COMMAND [flags]",
        description="Find out why a cluster's network plugin will not start, and repair it.",
        epilog=_examples(("check", "apply --dry-run", "check --target-version 1.35")),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    subparsers = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND", required=True, prog=PROGRAM)
    commands: dict[str, argparse.ArgumentParser] = {}
    for name, (summary, *examples) in COMMANDS.items():
        positional = {"matrix": " [COMPONENT]", "explain": " [CODE]", "snapshot": " FILE"}.get(name, "")
        commands[name] = subparsers.add_parser(
            name,
            help=summary,
            usage=f"%(prog)s{positional} [flags]",
            description=f"{summary}.",
            epilog=_examples(examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        _add_own_flags(name, commands[name])
        _add_connection_flags(commands[name], shown=name in ("check", "apply", "undo", "snapshot"))
    return parser, commands


def _examples(examples: Sequence[str]) -> str:
    return "examples:\n" + "\n".join(f"  {PROGRAM} {each}" for each in examples)


def _add_own_flags(name: str, parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    if name == "snapshot":
        add("file", metavar="FILE", help="where to write it; - is standard output")
        return
    formats = ("text", "json", "yaml", "patch") if name == "apply" else ("text", "json", "yaml")
    add("-o", "--output", choices=formats, default="text", metavar="FORMAT", help=", ".join(formats))
    if name == "explain":
        add("code", nargs="?", type=values.code, metavar="CODE", help="without one, list them all")
    if name == "matrix":
        add("component", nargs="?", metavar="COMPONENT", help="such as calico or flannel")
    if name in ("check", "apply"):
        add(
            "--from",
            dest="sources",
            action="append",
            default=[],
            metavar="PATH",
            help="read a snapshot, dump, manifest or directory instead of a cluster; - is standard input; repeatable",
        )
    if name in ("check", "apply", "matrix"):
        add(
            "--matrix",
            action="append",
            default=[],
            metavar="FILE",
            help="rows that extend or replace the built-in matrix",
        )
    if name in ("check", "matrix"):
        add("--target-version", type=values.minor, metavar="VERSION", help="judge by this Kubernetes version")
    if name == "check":
        add(
            "--ignore",
            action="append",
            default=[],
            type=values.code,
            metavar="CODE",
            help="show this finding but do not count it; repeatable",
        )
        add(
            "--fail-on",
            choices=("error", "warning", "never"),
            default="error",
            metavar="LEVEL",
            help="error (the default), warning or never",
        )
    if name in ("apply", "undo"):
        add(
            "--dry-run",
            nargs="?",
            const="server",
            default="none",
            choices=("none", "client", "server"),
            metavar="MODE",
            help="show the diff and change nothing; server (the default) or client",
        )
        add("-y", "--yes", action="store_true", help="do not ask")
        add(
            "--timeout",
            type=values.positive_duration,
            default=180.0,
            metavar="DURATION",
            help="the longest wait without progress (default 3m)",
        )
        conflict = "a live manager such as Helm set" if name == "apply" else "someone has changed since"
        add("--force-conflicts", action="store_true", help=f"overwrite a value that {conflict}")
    if name == "apply":
        add(
            "--only",
            action="append",
            default=[],
            type=values.code,
            metavar="CODE",
            help="fix only this finding, even a warning; repeatable",
        )
        add("--no-rollback", action="store_true", help="leave a failed fix in place")
        add(
            "--api-server", type=values.endpoint, metavar="HOST:PORT", help="the API address to give the network plugin"
        )
        add("--interface", type=values.interface, metavar="NAME", help="the interface for Flannel to use on every node")


def _add_connection_flags(parser: argparse.ArgumentParser, *, shown: bool) -> None:
    """Every command accepts them, so that an alias which adds --context never breaks one."""
    group = parser.add_argument_group("connection flags, as in kubectl")

    def described(text: str) -> str:
        return text if shown else argparse.SUPPRESS

    add = group.add_argument
    add(
        "-n",
        "--namespace",
        type=values.namespace,
        metavar="NAME",
        help=described("look for the network plugin only here"),
    )
    add("-s", "--server", metavar="URL", help=described("the API server"))
    for flag, text in _CONNECTION.items():
        add(flag, metavar="FILE" if "file" in text else "VALUE", help=described(text))
    add("--as-group", action="append", metavar="VALUE", help=described("a group to impersonate; repeatable"))
    for flag, text in zip(_SWITCHES, ("do not verify the server's certificate", "do not ask for gzip"), strict=True):
        add(flag, type=values.boolean, nargs="?", metavar="BOOL", help=described(text))
    add(
        "--request-timeout",
        type=values.duration,
        metavar="DURATION",
        help=described("the longest wait for one request"),
    )
    add(*_VERBOSE, dest="verbose", type=int, nargs="?", metavar="LEVEL", help=described("print each request"))
    add("--cache-dir", help=argparse.SUPPRESS)
