#!/usr/bin/env python3
"""Compares the libraries' interfaces with the released ones, for `.ci/semver`: api-breaks.py CHECKER RELEASED CURRENT

The two folders hold rustdoc's JSON. CHECKER, which is cargo-semver-checks, finds what was removed. It does not
compare types, so this script does. Every break must be in `.ci/deliberate-breaks`, with a step in the changelog.
"""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TOP = Path(__file__).parent.parent


def checker_breaks(checker: str, old: Path, new: Path) -> Iterator[str]:
    # The release type is given, so that no version number can excuse a break.
    command = [checker, "semver-checks", "--color=never", "--release-type=minor"]
    command += [f"--baseline-rustdoc={old}", f"--current-rustdoc={new}"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    failures = re.findall(r"(?ms)^--- failure (\w+):.*?^Failed in:\n((?:  [^\n]+\n)+)", run.stdout)
    if run.returncode and not failures:
        sys.exit(run.stdout + run.stderr)
    for lint, lines in failures:
        for line in lines.splitlines():
            item = re.sub(r",?( previously)?( (in|at))?( file)? \S+:\d+", "", line.strip())
            yield f"{lint}: {item}"


def without_details(value: Any) -> Any:
    """A type or signature without what callers cannot see: rustdoc's numbers, and how a path is spelled."""
    if isinstance(value, list):
        return [without_details(part) for part in value]
    if isinstance(value, dict):
        return {key: without_details(part) for key, part in value.items() if key != "id"}
    # The name of an `impl Trait` parameter spells paths too.
    return re.sub(r"[$\w]*::", "", value) if isinstance(value, str) else value


def public_types(description: Path) -> dict[str, Any]:
    """The type of each public function, field, constant and alias, by its path."""
    crate = json.loads(description.read_text())
    types = {}

    def visit(number: int | None, parent: str, renamed: str | None = None) -> None:
        item = crate["index"].get(str(number))
        if not item or "doc(hidden)" in str(item["attrs"]):
            return
        ((kind, inner),) = item["inner"].items()
        # The fields of a variant and the items of a trait have no visibility of their own.
        if item["visibility"] not in ("public", "default") or kind == "impl" and inner["trait"]:
            return
        if kind == "use":
            return visit(inner["id"], parent, "" if inner["is_glob"] else inner["name"])
        name = item["name"] if renamed is None else renamed
        path = f"{parent}::{name}" if name else parent
        if kind == "function":
            parameters = [parameter for _name, parameter in inner["sig"]["inputs"]]
            types[path] = without_details([parameters, inner["sig"]["output"], inner["generics"]])
        elif kind == "struct_field":
            types[path] = without_details(inner)
        elif kind in ("constant", "assoc_const", "static", "type_alias"):
            types[path] = without_details(inner["type"])
        elif isinstance(inner, dict):
            for member in members(inner):
                visit(member, path)

    visit(crate["root"], "")
    return {path.lstrip(":"): found for path, found in types.items()}


def members(inner: dict[str, Any]) -> list[int | None]:
    """What a module, type, variant, trait or impl block holds."""
    found = [number for key in ("items", "variants", "impls") for number in inner.get(key, [])]
    for shape in inner["kind"].values() if isinstance(inner.get("kind"), dict) else []:
        found += shape["fields"] if isinstance(shape, dict) else shape
    return found


def breaks(checker: str, old: Path, new: Path) -> set[str]:
    before, after = public_types(old), public_types(new)
    assert before, f"{old} was not understood"
    changed = {f"type_changed: {path}" for path in before.keys() & after.keys() if before[path] != after[path]}
    return changed | set(checker_breaks(checker, old, new))


def listed_breaks() -> dict[str, str]:
    """Each break, with the text of its heading."""
    listed, heading = {}, ""
    for line in (TOP / ".ci/deliberate-breaks").read_text().splitlines():
        if line.startswith("= "):
            heading = line[2:]
        elif line and not line.startswith("#"):
            listed[line] = heading
    return listed


def main(checker: str, released: Path, current: Path) -> None:
    # Without its features the crate lacks methods, and that must be noticed.
    control = breaks(checker, released / "ingrain-runtime.full.json", released / "ingrain-runtime.bare.json")
    assert any(line.startswith("inherent_method_missing") for line in control), "the checker overlooked a break"

    found = set()
    for old in released.glob("*.json"):
        found |= {f"{old.name.split('.')[0]}: {line}" for line in breaks(checker, old, current / old.name)}
    listed = listed_breaks()
    changelog = " ".join((TOP / "CHANGELOG.md").read_text().split()) if listed else ""
    faults = {
        "These break the released interface. Undo each, or add it to .ci/deliberate-breaks": found - listed.keys(),
        "These are in .ci/deliberate-breaks, and break nothing": listed.keys() - found,
        "CHANGELOG.md has no step for these": {
            f"= {heading}" if heading else line
            for line, heading in listed.items()
            if not heading or heading not in changelog
        },
    }
    if report := [f"{title}:\n" + "\n".join(sorted(lines)) for title, lines in faults.items() if lines]:
        sys.exit("\n\n".join(report))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
