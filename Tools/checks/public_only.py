"""Filters swift-api-digester's dump, which also lists imports and `package` declarations.

It drops the names of modules too: a type that has moved to a re-exported module is the same to a program.
"""

import json
import re
import sys
from typing import Any

Node = dict[str, Any]


def public_only(node: Node) -> Node:
    for key in "mangledName", "usr", "moduleName":
        node.pop(key, None)
    for key in {"children", "accessors"} & node.keys():
        node[key] = [
            public_only(child)
            for child in node[key]
            if child["kind"] != "Import" and not child.get("isInternal")
        ]
    return node


dump = re.sub(r"\bNearby\w*\.(?=\w)", "", sys.stdin.read())
json.dump({"ABIRoot": public_only(json.loads(dump)["ABIRoot"])}, sys.stdout, indent=0)
