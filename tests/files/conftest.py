import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes under a name, and give the path."""

    def save(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def notices():
    from docsort.progress import collect_notices

    with collect_notices() as collected:
        yield collected


@pytest.fixture
def inputs():
    """Small, model-written files of the kinds that people export."""
    return Path(__file__).parents[1] / "fixtures" / "inputs"


@pytest.fixture(scope="session")
def converted(tmp_path_factory):
    """Open files in LibreOffice, and save them in another format."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    profile = tmp_path_factory.mktemp("libreoffice")

    def convert(suffix, *paths):
        folder = tmp_path_factory.mktemp("converted")
        command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
        command += ["--convert-to", suffix, "--outdir", folder, *paths]
        subprocess.run(command, check=True, capture_output=True)
        return [folder / path.with_suffix(f".{suffix}").name for path in paths]

    return convert
