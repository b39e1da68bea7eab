"""Prints the outcome of each test in a JUnit file, and then the counts."""

import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    return "failed" if tags & {"error", "failure"} else "skipped" if "skipped" in tags else "passed"


cases = sorted((case.get("name", ""), outcome(case)) for case in ElementTree.parse(sys.argv[1]).iter("testcase"))
for name, result in cases:
    print(result, name)
print(", ".join(f"{count} {result}" for result, count in sorted(Counter(result for _, result in cases).items())))
