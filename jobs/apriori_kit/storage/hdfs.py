"""Reaches HDFS through WebHDFS, so that no file operation has to start a JVM."""

import functools
import getpass
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

import requests
from fsspec.implementations.webhdfs import WebHDFS
from fsspec.spec import AbstractBufferedFile

from apriori_kit.errors import InputError, RunError
from apriori_kit.storage.failures import spilling

_SITES = ("core-site.xml", "hdfs-site.xml", "mapred-site.xml")
_DEFAULT_HTTP_ADDRESS = "0.0.0.0:50070"
# The NameNode keeps sending clients to a dead DataNode for a while, so a transfer is retried.
_RETRY_SECONDS = 120
_SECONDS_TO_CONNECT_AND_TO_ANSWER = (10, 180)
_LOST = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)


def site() -> dict[str, str]:
    """The cluster's settings from HADOOP_CONF_DIR. There are none without a cluster."""
    folder = os.environ.get("HADOOP_CONF_DIR")
    paths = [Path(folder, name) for name in _SITES] if folder else []
    return {
        entry.findtext("name", "").strip(): entry.findtext("value", "").strip()
        for path in paths
        if path.is_file()
        for entry in ElementTree.parse(path).iter("property")
    }


def is_configured() -> bool:
    return site().get("fs.defaultFS", "").startswith("hdfs://")


def user() -> str:
    return os.environ.get("HADOOP_USER_NAME") or getpass.getuser()


def path_of(uri: str) -> str:
    """The path in `hdfs://host/path`, `hdfs:///path` or `hdfs:/path`."""
    rest = uri.removeprefix("hdfs:")
    host, _, path = rest.removeprefix("//").partition("/")
    if host and urlsplit(f"//{host}").hostname != _namenode():
        raise InputError(f"{uri} is not on this cluster's HDFS, whose NameNode is {_namenode()}.")
    return f"/{path.rstrip('/')}"


def connect() -> Hdfs:
    if not is_configured():
        raise InputError("HDFS is out of reach: HADOOP_CONF_DIR names no cluster's configuration.")
    address = urlsplit("//" + site().get("dfs.namenode.http-address", _DEFAULT_HTTP_ADDRESS))
    host = _namenode() if address.hostname == "0.0.0.0" else address.hostname
    return _connection(host, address.port, user())


def _namenode() -> str | None:
    return urlsplit(site().get("fs.defaultFS", "")).hostname


class Hdfs(WebHDFS):  # type: ignore[misc]
    """fsspec's WebHDFS client, changed to raise an error where it would lose or invent data."""

    blocksize = 16 << 20

    def _connect(self) -> None:
        super()._connect()
        self.session.trust_env = False  # A web proxy cannot reach the cluster's network.
        self.session.request = functools.partial(
            self.session.request, timeout=_SECONDS_TO_CONNECT_AND_TO_ANSWER
        )

    def _open(self, path: str, mode: str = "rb", **_: Any) -> _File:
        return _File(self, path, mode, block_size=self.blocksize)

    def transfer(self, op: str, path: str, body: IO[bytes] | None = None, **options: Any) -> bytes:
        """Reads or writes through a DataNode, and tries another if that one is lost."""
        method, deadline = "PUT" if body else "GET", time.monotonic() + _RETRY_SECONDS
        while True:
            datanode = self._call(op, method, path, redirect=False, **options).headers["Location"]
            if body:
                body.seek(0)
            try:
                response = self.session.request(method, datanode, data=body)
                break
            except _LOST as error:
                if time.monotonic() > deadline:
                    raise OSError(f"HDFS: no DataNode answers for {path}") from error
                time.sleep(1)
        if not response.ok:
            cause = response.reason
            with suppress(ValueError, LookupError):
                cause = response.json()["RemoteException"]["message"].splitlines()[0]
            raise OSError(f"HDFS: {cause}")
        return bytes(response.content)

    def _call(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super()._call(*args, **kwargs)
        except _LOST as error:
            raise RunError(f"The NameNode does not answer at {self.url}.") from error
        except RuntimeError as error:
            raise OSError(f"HDFS: {str(error).splitlines()[0]}") from error

    @staticmethod
    def _process_info(info: dict[str, Any]) -> dict[str, Any]:
        info["mtime"] = info["modificationTime"] / 1000  # Arrow looks for the time under this key.
        described: dict[str, Any] = WebHDFS._process_info(info)
        return described

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return path  # This client gets only paths, in which `#` and `?` are ordinary characters.

    def mv(self, path1: str, path2: str, **_: Any) -> None:
        # A plain RENAME onto an existing file does nothing, and reports no error.
        self._call("RENAME", "put", path=path1, destination=path2, renameoptions="OVERWRITE")


class _File(AbstractBufferedFile):  # type: ignore[misc]
    """A file that is uploaded in one request on closing. Unlike an append, that can be retried."""

    def _fetch_range(self, start: int, end: int) -> bytes:
        if (length := min(end, self.size) - start) <= 0:
            return b""
        data: bytes = self.fs.transfer("OPEN", self.path, offset=start, length=length)
        if len(data) != length:
            raise OSError(f"HDFS: a DataNode sent only part of {self.path}")
        return data

    def _initiate_upload(self) -> None:
        with spilling():
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115

    def _upload_chunk(self, final: bool = False) -> None:
        with spilling():
            self._spool.write(self.buffer.getbuffer())
            self._spool.flush()
        if final:
            with self._spool:
                self.fs.transfer("CREATE", self.path, self._spool, overwrite="true")


@functools.cache
def _connection(host: str, port: int, name: str) -> Hdfs:
    return Hdfs(host, port, user=name)
