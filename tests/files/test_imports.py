import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import docsort.files


def test_no_module_imports_itself_through_others():
    """Imports inside functions and under TYPE_CHECKING count too."""
    package = Path(docsort.files.__file__).parent
    imports = {}
    for path in package.rglob("*.py"):
        module = ".".join(path.relative_to(package.parents[1]).with_suffix("").parts)
        imports[module] = names = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
            elif isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError
    assert order.index("docsort.files.formats.delimited") < order.index("docsort.files.read")


def test_a_small_csv_file_needs_no_other_formats_library(saved):
    path = saved("a.csv", "id;text\n1;late, again\n2;fine\n")
    slow = "bibtexparser clevercsv email.parser numba pandas pypdf python_calamine scipy selectolax"
    script = (
        f"import sys, docsort; docsort.read({str(path)!r}); "
        f"assert not set({slow.split()}) & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
