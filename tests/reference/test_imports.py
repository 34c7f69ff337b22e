import ast
import sys
from pathlib import Path

import dpcondorcet_reference


def test_reference_imports_only_mpmath_and_the_standard_library():
    imported = set()
    for path in Path(dpcondorcet_reference.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"mpmath"}
