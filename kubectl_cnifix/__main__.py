"""For `python -m`, and the self-contained build, where a link with the completer's name serves as the completer."""

import sys
from pathlib import Path

from kubectl_cnifix.cli import complete, main

sys.exit(complete.main() if Path(sys.argv[0]).name.startswith("kubectl_complete") else main())
