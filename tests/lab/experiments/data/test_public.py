import gzip
import hashlib
import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlsplit

import pytest

from apriori_lab.experiments.data import public
from apriori_lab.experiments.data.public import PUBLIC, PublicSet, Source, UnavailableError

BASKETS = b"1 2\n3\n"


@pytest.fixture
def home(tmp_path, monkeypatch, empty_cache):
    """The first source of the set `toy` on a loopback server. The second is `toy.gz` beside it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as web:
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{web.server_port}"
        sources = [Source(f"{url}/toy.txt"), Source(f"{url}/toy.gz", gzipped=True)]
        monkeypatch.setitem(
            PUBLIC, "toy", PublicSet(sources, 2, hashlib.sha256(BASKETS).hexdigest(), "")
        )
        yield tmp_path / "toy.txt"
        web.shutdown()


@pytest.mark.parametrize(
    "served", [b"1 2 \r\n3 \r\n", b"1 -1 2 -1 -2\n3 -1 -2\n\n", b"1 -1 2\r\n3"]
)
def test_a_set_is_fetched_once_in_any_format(home, served):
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


@pytest.mark.parametrize("served", [None, b"1 2\n4\n", b"<html>Moved</html>"])
def test_the_second_source_is_tried_when_the_first_is_absent_or_wrong(home, served):
    if served:
        home.write_bytes(served)
    home.with_suffix(".gz").write_bytes(gzip.compress(b"1 2 \n3 \n"))
    assert public.obtain("toy", None).read_bytes() == BASKETS


def test_the_second_source_is_tried_when_the_first_host_is_down(home):
    home.write_bytes(BASKETS)
    with socket.socket() as closed:  # Its port is bound, and refuses connections.
        closed.bind(("127.0.0.1", 0))
        PUBLIC["toy"].sources.insert(0, Source(f"http://127.0.0.1:{closed.getsockname()[1]}/toy"))
        assert public.obtain("toy", None).read_bytes() == BASKETS


@pytest.mark.parametrize("served", [BASKETS, gzip.compress(BASKETS)[:-5]])
def test_the_error_names_the_fault_of_each_source(home, served):
    home.with_suffix(".gz").write_bytes(served)
    with pytest.raises(UnavailableError, match=r"toy.txt answered 404; .*toy.gz is not a whole"):
        public.obtain("toy", None)


def test_a_checksum_may_be_that_of_the_published_file(home):
    home.write_bytes(b"1 2 \n3 \n")
    PUBLIC["toy"] = replace(PUBLIC["toy"], sha256=hashlib.sha256(home.read_bytes()).hexdigest())
    assert public.obtain("toy", None).read_bytes() == BASKETS


def test_each_set_has_sources_on_two_hosts():
    for known in PUBLIC.values():
        assert len({urlsplit(source.url).hostname for source in known.sources}) >= 2


def test_with_a_folder_nothing_is_fetched(home):
    home.write_bytes(BASKETS)
    with pytest.raises(UnavailableError, match=r"toy\.dat is absent"):
        public.obtain("toy", home.parent)
    home.rename(home.with_suffix(".dat"))
    assert public.obtain("toy", home.parent).read_bytes() == BASKETS


@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - {"kosarak"}))
def test_the_checksums_are_those_of_the_real_sets(shared_data, empty_cache, name):
    assert public.obtain(name, shared_data).read_bytes().count(b"\n") == PUBLIC[name].baskets
