import os

from docsort.progress import collect_notices
from docsort.server.address import UsualAddress


def port_of(address):
    with address.listen("127.0.0.1") as listener:
        return listener.getsockname()[1]


def test_an_explorer_keeps_its_port_and_token_and_shares_neither(tmp_path, state_folder):
    first, again, other = (UsualAddress(tmp_path / name) for name in ["a", "x/../a", "b"])
    assert port_of(first) == port_of(again)
    assert first.token(1) == again.token(1) != other.token(1)
    (secret,) = state_folder.iterdir()
    assert os.name == "nt" or secret.stat().st_mode & 0o077 == 0
    secret.unlink()
    assert UsualAddress(tmp_path / "a").token(1) != first.token(1)


def test_a_taken_port_gives_another_with_another_token(tmp_path):
    address = UsualAddress(tmp_path / "a")
    with address.listen("127.0.0.1") as taken, collect_notices() as notices:
        usual, second = taken.getsockname()[1], port_of(address)
        assert port_of(address) == second != usual
    assert "in use" in notices[0]
    assert address.token(usual) != address.token(second)


def test_with_nowhere_to_keep_the_secret_it_is_still_private(tmp_path, state_folder):
    state_folder.parent.write_text("a file in the folder's place")
    with collect_notices() as notices:
        assert UsualAddress(tmp_path / "a").token(1) != UsualAddress(tmp_path / "a").token(1)
    assert "will change" in notices[0]
