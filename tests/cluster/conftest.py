import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support import programs
from tests.support.two_nodes import TwoNodes, check_machine

OLD_SERVER = "1.30.3"


@pytest.fixture
def lab():
    check_machine()
    programs.kubernetes(OLD_SERVER)
    # Not tmp_path: the kubelet's socket paths have to stay short.
    folder = Path(tempfile.mkdtemp(prefix="cnifix-"))
    cluster = TwoNodes(folder)
    yield cluster
    cluster.stop()
    shutil.rmtree(folder, ignore_errors=True)
