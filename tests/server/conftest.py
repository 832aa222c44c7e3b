import pytest


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Keep the explorer's secret out of the real home, in this process and in those it starts."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("DOCSORT_TOKEN", raising=False)
    folder = tmp_path / "state" / "docsort"
    monkeypatch.setattr("docsort.server.address.user_state_path", lambda *_, **__: folder)
    return folder
