"""`matrix`."""

from __future__ import annotations

import sys
from argparse import Namespace

from kubectl_cnifix.cli.exit_codes import Exit
from kubectl_cnifix.matrix.load import load_matrix
from kubectl_cnifix.model.errors import UserError
from kubectl_cnifix.report.matrix import matrix_data, narrowed, write_matrix
from kubectl_cnifix.report.terminal import Terminal


def run(options: Namespace) -> Exit:
    matrix = load_matrix(options.matrix)
    component, names = options.component and options.component.lower(), ("kubernetes", *matrix.components)
    if component and component not in names:
        raise UserError(f'"{options.component}" is not in the matrix; choose from {", ".join(names)}')
    shown, out = narrowed(matrix, component, options.target_version), Terminal(sys.stdout)
    if options.output == "text":
        write_matrix(out, shown, matrix)
    else:
        out.data(matrix_data(shown), options.output)
    return Exit.OK
