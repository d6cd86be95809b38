"""Filters swift-api-digester's dump, which also lists imports and `package` declarations."""

import json
import sys
from typing import Any

Node = dict[str, Any]


def public_only(node: Node) -> Node:
    node.pop("mangledName", None)
    for key in {"children", "accessors"} & node.keys():
        node[key] = [
            public_only(child)
            for child in node[key]
            if child["kind"] != "Import" and not child.get("isInternal")
        ]
    return node


json.dump({"ABIRoot": public_only(json.load(sys.stdin)["ABIRoot"])}, sys.stdout, indent=0)
print()
