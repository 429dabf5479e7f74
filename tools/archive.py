"""Build this machine's self-contained krew archive, and the manifest for every archive in the output directory."""

from __future__ import annotations

import argparse
import hashlib
import platform
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import distribution
from pathlib import Path

import yaml

from kubectl_cnifix import __version__
from kubectl_cnifix.model import yamlio

ROOT = Path(__file__).parents[1]
NAME = "kubectl-cnifix"
STEM = f"{NAME}_v{__version__}"
BUNDLED = ("packaging", "PySocks", "PyYAML", "urllib3")
GO_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def build(output: Path) -> None:
    machine = platform.machine().lower()
    archive = output / f"{STEM}_{platform.system().lower()}_{GO_ARCHITECTURES.get(machine, machine)}.tar.gz"
    with tempfile.TemporaryDirectory() as work:
        places = [f"--{each}path={work}" for each in ("dist", "spec")]
        # Commands are imported by name, which PyInstaller cannot follow.
        contents = ["--collect-submodules=kubectl_cnifix", "--collect-data=kubectl_cnifix", f"--paths={ROOT}"]
        options = ["--onedir", f"--name={NAME}", "--log-level=WARN", f"--workpath={work}/build", *places, *contents]
        command = [sys.executable, "-m", "PyInstaller", *options, "kubectl_cnifix/__main__.py"]
        subprocess.run(command, cwd=ROOT, check=True)
        bundle = Path(work, NAME)
        _copy_licences(bundle)
        # krew refuses an archive that holds links.
        with tarfile.open(archive, "w:gz", dereference=True) as tar:
            for entry in sorted(bundle.iterdir()):
                tar.add(entry, entry.name)


def _copy_licences(bundle: Path) -> None:
    shutil.copy(ROOT / "LICENSE", bundle)
    (bundle / "licenses").mkdir()
    for name in BUNDLED:
        for file in distribution(name).files or ():
            if file.name.startswith("LICENSE") and file.parts[0].endswith(".dist-info"):
                shutil.copy(str(file.locate()), bundle / "licenses" / f"{name}-{file.name}")


def write_manifest(output: Path, url_prefix: str) -> Path:
    manifest = yaml.safe_load((ROOT / "krew-manifest.yaml").read_text(encoding="utf-8"))
    platforms = []
    for archive in sorted(output.glob(f"{STEM}_*.tar.gz")):
        system, architecture = archive.name.removesuffix(".tar.gz").split("_")[-2:]
        platforms.append(
            {
                "selector": {"matchLabels": {"os": system, "arch": architecture}},
                "uri": url_prefix + archive.name,
                "sha256": hashlib.sha256(archive.read_bytes()).hexdigest(),
                "bin": NAME + (".exe" if system == "windows" else ""),
            }
        )
    if not platforms:
        sys.exit(f"error: {output} holds no archive of v{__version__}; build one first")
    manifest["spec"].update(version=f"v{__version__}", platforms=platforms)
    path = output / "cnifix.yaml"
    path.write_text(yamlio.dump(manifest), encoding="utf-8")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    parser.add_argument("--url-prefix", default="", help="where the archives will be published, ending in /")
    parser.add_argument("--manifest-only", action="store_true", help="use the archives that are already there")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    if not options.manifest_only:
        build(options.output)
    manifest = write_manifest(options.output, options.url_prefix)
    for archive in sorted(options.output.glob(f"{STEM}_*.tar.gz")):
        print(f"kubectl krew install --manifest={manifest} --archive={archive}")


if __name__ == "__main__":
    main()
