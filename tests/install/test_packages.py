"""Every way of installing gives a plugin that runs the main job, away from the checkout."""

import hashlib
import shutil
import subprocess
import sys
import tarfile

import pytest
import yaml

from kubectl_cnifix import __version__
from tests.support import programs
from tests.support.command import ROOT

EXAMPLE = ROOT / "examples" / "failure-a.json"


def run(*command, **options):
    process = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture
def kubectl():
    return programs.find("kubectl")


@pytest.fixture
def actionlint():
    return shutil.which("actionlint") or programs.from_conda("actionlint", "actionlint") / "actionlint"


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_python_packages(tmp_path, kind):
    source, target = tmp_path / "source", tmp_path / "target"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "*.egg-info", "build", "dist"))
    if kind == "git":
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-m", "test"],
        ):
            run("git", *step, cwd=source)
        package = f"git+{source.as_uri()}"
    else:
        run(sys.executable, "-m", "build", "--no-isolation", f"--{kind}", cwd=source)
        (package,) = (source / "dist").iterdir()
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", target, package)
    shutil.rmtree(source)
    there = {"cwd": tmp_path, "env": {"PYTHONPATH": str(target)}}
    assert run(sys.executable, "-c", "import kubectl_cnifix as c; print(c.__file__)", **there).startswith(str(target))
    assert "KUBERNETES_SERVICE_HOST" in run(
        target / "bin" / "kubectl-cnifix", "apply", "--dry-run", "--from", EXAMPLE, **there
    )


def test_the_krew_archive_laid_out_as_krew_does(tmp_path, kubectl):
    run(sys.executable, "-m", "tools.archive", "--output", tmp_path, cwd=ROOT)
    spec = yaml.safe_load((tmp_path / "cnifix.yaml").read_text())["spec"]
    (platform,) = spec["platforms"]
    archive = tmp_path / platform["uri"]
    assert (spec["version"], platform["sha256"]) == (
        f"v{__version__}",
        hashlib.sha256(archive.read_bytes()).hexdigest(),
    )
    with tarfile.open(archive) as tar:
        assert [
            each.name for each in tar if not (each.isfile() or each.isdir()) or ".." in each.name or each.name[0] == "/"
        ] == []
    store, links = tmp_path / "store" / "cnifix" / spec["version"], tmp_path / "bin"
    store.mkdir(parents=True)
    links.mkdir()
    run("tar", "-xzf", archive, "-C", store)
    assert (store / "LICENSE").is_file()
    for name in ("kubectl-cnifix", "kubectl_complete-cnifix"):
        (links / name).symlink_to(store / platform["bin"])
    bare = {"cwd": tmp_path, "env": {"PATH": str(links)}}
    assert "KUBERNETES_SERVICE_HOST" in run(kubectl, "cnifix", "apply", "--dry-run", "--from", EXAMPLE, **bare)
    assert all(run(kubectl, "cnifix", command, **bare) for command in ("version", "explain", "matrix"))
    assert run(kubectl, "__complete", "cnifix", "un", **bare).split() == ["undo", ":4"]


def test_the_release_workflow_passes_actionlint(actionlint):
    assert run(actionlint, ROOT / ".github" / "workflows" / "release.yaml") == ""
