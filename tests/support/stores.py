"""Stand-ins for S3 and HDFS, which serve on this machine's loopback address."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest
from pyarrow import fs


@contextmanager
def serving(server):
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield f"127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


@contextmanager
def s3_bucket(name):
    """Makes a bucket in moto's server, and points this process at that server and no other."""
    from moto.server import create_backend_app
    from werkzeug.serving import make_server

    server = make_server("127.0.0.1", 0, create_backend_app("s3"), threaded=True)
    with serving(server) as address, pytest.MonkeyPatch.context() as patch:
        for variable in [*os.environ]:
            if variable.startswith("AWS_") or variable.lower().endswith("_proxy"):
                patch.delenv(variable)
        for variable, value in {
            "AWS_ENDPOINT_URL": f"http://{address}",
            "AWS_ENDPOINT_URL_S3": f"http://{address}",
            "AWS_REGION": "us-east-1",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        }.items():
            patch.setenv(variable, value)
        filesystem, _ = fs.FileSystem.from_uri(f"s3://{name}?allow_bucket_creation=true")
        filesystem.create_dir(name)
        yield filesystem


@contextmanager
def hdfs_over(root, configuration):
    """Serves the folder `root` as HDFS, through the part of WebHDFS that files need."""

    def status(path, suffix=""):
        return {
            "pathSuffix": suffix,
            "type": "DIRECTORY" if path.is_dir() else "FILE",
            "length": path.stat().st_size,
            "modificationTime": path.stat().st_mtime_ns // 10**6,
        }

    class WebHdfs(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            asked = dict(parse_qsl(url.query))
            path, op = root / unquote(url.path).removeprefix("/webhdfs/v1/"), asked["op"]
            if op in ("OPEN", "CREATE") and "datanode" not in asked:
                self.answer(307, Location=f"http://{address}{self.path}&datanode=1")
            elif op == "CREATE":
                path.write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
                self.answer(201)
            elif not path.exists():
                failure = {"exception": "FileNotFoundException", "message": "no such file"}
                self.answer(404, {"RemoteException": failure})
            elif op == "OPEN":
                self.answer(200, path.read_bytes()[int(asked["offset"]) :][: int(asked["length"])])
            elif op == "RENAME":
                path.replace(root / asked["destination"].lstrip("/"))
                self.answer(200)
            elif op == "LISTSTATUS":
                entries = [status(entry, entry.name) for entry in path.iterdir()]
                self.answer(200, {"FileStatuses": {"FileStatus": entries}})
            else:
                assert op == "GETFILESTATUS"
                self.answer(200, {"FileStatus": status(path)})

        do_PUT = do_GET  # noqa: N815

        def answer(self, code, body=b"", **headers):
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(code)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), WebHdfs)
    with serving(server) as address, pytest.MonkeyPatch.context() as patch:
        site = {"fs.defaultFS": "hdfs://127.0.0.1:9000", "dfs.namenode.http-address": address}
        entries = (
            f"<property><name>{n}</name><value>{v}</value></property>" for n, v in site.items()
        )
        configuration.mkdir()
        (configuration / "core-site.xml").write_text(
            f"<configuration>{''.join(entries)}</configuration>"
        )
        patch.setenv("HADOOP_CONF_DIR", str(configuration))
        yield root
