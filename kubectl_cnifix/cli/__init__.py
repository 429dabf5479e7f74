"""The command line. Each command's module is imported only when it runs, which keeps start-up short."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from kubectl_cnifix.cli.exit_codes import Exit
from kubectl_cnifix.cli.parser import parse
from kubectl_cnifix.kube.errors import KubeError, StatusError
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.model.text import printable


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _set_up_process()
    try:
        options = parse(sys.argv[1:] if argv is None else argv)
        return int(import_module(f"kubectl_cnifix.cli.{options.command}").run(options))
    except (UserError, KubeError) as error:
        advice = (
            {403: "; ask for that permission", 422: "; nothing was changed"}.get(error.status, "")
            if isinstance(error, StatusError)
            else ""
        )
        print(f"error: {printable(str(error))}{advice}", file=sys.stderr)
        return Exit.COULD_NOT_RUN
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        if argv is None:
            # Worker threads may be waiting on a server that hangs, and a normal exit would join them.
            os._exit(Exit.INTERRUPTED)
        return Exit.INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.PIPE_CLOSED


def _set_up_process() -> None:
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Parsing large lists makes millions of short-lived objects and no cycles.
    gc.set_threshold(200_000)
