"""maturin's build backend, after laying out the files that a wheel installs beside bin/.

maturin wants them in a folder of that shape. Symbolic links would do, but Git for Windows checks those out as text.
"""

import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
# pyproject.toml names this folder as maturin's `data`.
STAGE = ROOT / "target/wheel"


def stage() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    shutil.copytree(ROOT / "crates/ingrain-runtime/cmake", STAGE / "data/share/cmake/ingrain")


def __getattr__(hook: str) -> object:
    """Each hook of PEP 517 is maturin's."""
    stage()
    return getattr(__import__("maturin"), hook)


if __name__ == "__main__":
    stage()
