#!/usr/bin/env python3
"""Completes a release from the wheels in a folder: release.py FOLDER

It adds an archive for each wheel, one npm package with a program for each platform, and SHA256SUMS.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTICES = "THIRD-PARTY-NOTICES.txt"

# Words of a wheel's platform tag, the archive's name, and Node's. On Linux, Node gets the build that runs anywhere.
PLATFORMS = [
    (("manylinux", "x86_64"), "x86_64-linux-gnu", None),
    (("manylinux", "aarch64"), "aarch64-linux-gnu", None),
    (("musllinux", "x86_64"), "x86_64-linux-musl", "linux-x64"),
    (("musllinux", "aarch64"), "aarch64-linux-musl", "linux-arm64"),
    (("win_amd64",), "x86_64-windows", "win32-x64"),
    (("macosx", "x86_64"), "x86_64-macos", "darwin-x64"),
    (("macosx", "arm64"), "aarch64-macos", "darwin-arm64"),
]


def unpack(wheel: Path, folder: Path) -> Path:
    """Lays the wheel's files out as they are installed, and returns the program."""
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(wheel) as archive:
        archive.extractall(scratch)
        data = next(Path(scratch).glob("*.data"))
        shutil.copytree(data / "data", folder)
        shutil.copytree(data / "scripts", folder / "bin")
    for name in ("LICENSE-APACHE", "LICENSE-MIT", "README.md"):
        shutil.copy(ROOT / name, folder)
    shutil.move(folder / "share/doc/ingrain" / NOTICES, folder)
    shutil.rmtree(folder / "share/doc")
    program = next((folder / "bin").iterdir())
    program.chmod(0o755)
    return program


def release(out: Path, work: Path) -> None:
    wheels = sorted(out.glob("*.whl"))
    versions = {wheel.name.split("-")[1] for wheel in wheels}
    if len(versions) != 1:
        sys.exit(f"{out} must hold wheels of one version, and has {len(versions)}")
    version = versions.pop()

    npm = Path(shutil.copytree(ROOT / "packaging/npm", work / "npm"))
    for wheel in wheels:
        rows = (row for row in PLATFORMS if all(word in wheel.name for word in row[0]))
        _, platform, for_node = next(rows, None) or sys.exit(f"{wheel} is for no platform that is known here")
        name = f"ingrain-{version}-{platform}"
        program = unpack(wheel, work / name)
        shutil.make_archive(str(out / name), "zip" if program.suffix == ".exe" else "gztar", work, name)
        if for_node:
            (npm / for_node).mkdir()
            for file in (program, work / name / NOTICES):
                shutil.copy(file, npm / for_node)

    for name in ("LICENSE-APACHE", "LICENSE-MIT"):
        shutil.copy(ROOT / name, npm)
    manifest = npm / "package.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": version}, indent=2))
    subprocess.run(
        ["npm", "pack", "--silent", "--pack-destination", out], cwd=npm, check=True, stdout=subprocess.DEVNULL
    )

    files = sorted(file for file in out.iterdir() if file.name != "SHA256SUMS")
    sums = (f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files)
    (out / "SHA256SUMS").write_text("".join(sums))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        release(Path(sys.argv[1]).resolve(), Path(folder))
