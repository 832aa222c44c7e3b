import re
import subprocess
import sys
from pathlib import Path

import docsort


def test_every_public_name_loads():
    assert "cluster" in docsort.__all__
    assert all(getattr(docsort, name) for name in docsort.__all__)


def test_the_manual_uses_only_public_names():
    pages = [page.read_text("utf-8") for page in Path(__file__).parents[1].glob("docs/*.md")]
    code = "".join(re.findall(r"```python\n(.*?)```", "".join(pages), re.DOTALL))
    assert "from docsort." not in code
    assert set(re.findall(r"\bdocsort\.([a-zA-Z]\w*)", code)) <= set(docsort.__all__)


def test_importing_loads_no_numeric_library():
    check = "import docsort, sys; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
