import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from apriori_lab.experiments.data import public
from apriori_lab.experiments.data.public import PUBLIC, PublicSet, UnavailableError

BASKETS = b"1 2\n3\n"


@pytest.fixture
def home(tmp_path, monkeypatch, empty_cache):
    """The file that a loopback server gives out as the set `toy`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{web.server_port}/toy.txt"
        monkeypatch.setitem(
            PUBLIC, "toy", PublicSet(url, 2, hashlib.sha256(BASKETS).hexdigest(), "")
        )
        yield tmp_path / "toy.txt"
        web.shutdown()


@pytest.mark.parametrize("served", [b"1 2 \r\n3 \r\n", b"1 -1 2 -1 -2\n3 -1 -2\n\n"])
def test_a_set_is_fetched_once_in_either_format(home, served):
    home.write_bytes(served)
    assert public.obtain("toy", None).read_bytes() == BASKETS
    home.unlink()
    assert public.obtain("toy", None).read_bytes() == BASKETS


@pytest.mark.parametrize(
    ("served", "cause"),
    [(b"1 2\n4\n", "wrong checksum"), (b"1 2\n", "1 baskets, not 2"), (None, "answered 404")],
)
def test_a_bad_download_is_not_kept_and_says_how_to_supply_the_set(
    home, empty_cache, served, cause
):
    if served:
        home.write_bytes(served)
    with pytest.raises(UnavailableError, match=f"{cause}.*as toy.dat.*DATA="):
        public.obtain("toy", None)
    assert not list(empty_cache.rglob("*toy*"))


def test_with_a_folder_nothing_is_fetched(home):
    home.write_bytes(BASKETS)
    with pytest.raises(UnavailableError, match=r"toy\.dat is absent"):
        public.obtain("toy", home.parent)
    home.rename(home.with_suffix(".dat"))
    assert public.obtain("toy", home.parent).read_bytes() == BASKETS


@pytest.mark.parametrize("name", [name for name, known in PUBLIC.items() if known.sha256])
def test_the_checksums_are_those_of_the_real_sets(shared_data, empty_cache, name):
    assert public.obtain(name, shared_data).read_bytes().count(b"\n") == PUBLIC[name].baskets
