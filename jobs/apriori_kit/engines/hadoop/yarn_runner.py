"""mrjob's Hadoop runner, made to start one client JVM for a job in place of sixteen.

Every use of mrjob's private API is in this module.
"""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from mrjob.fs.composite import CompositeFilesystem
from mrjob.fs.hadoop import HadoopFilesystem
from mrjob.fs.local import LocalFilesystem
from mrjob.hadoop import HadoopJobRunner
from mrjob.logs.step import _interpret_hadoop_jar_command_stderr

from apriori_kit.storage import hdfs

_TRACEBACK = re.compile(r"^Traceback \(most recent call last\):\n(?: .*\n)+(.*)", re.MULTILINE)
_SECONDS_FOR_LOGS = 30


class WebHdfsFilesystem(HadoopFilesystem):  # type: ignore[misc]
    """Uses WebHDFS for what a successful job needs, where mrjob would start a JVM each time."""

    def get_hadoop_version(self) -> str:
        for jar in Path(os.environ.get("HADOOP_HOME", "/nowhere")).rglob("hadoop-common-*.jar"):
            if version := re.fullmatch(r"hadoop-common-([\d.]+)\.jar", jar.name):
                return version[1]
        return str(super().get_hadoop_version())

    def exists(self, path_glob: str) -> bool:
        return any(True for _ in self.ls(path_glob))

    def ls(self, path_glob: str) -> Iterator[str]:
        path = hdfs.path_of(path_glob)
        if hdfs.connect().exists(path):
            yield from (f"hdfs://{found}" for found in hdfs.connect().find(path))

    def mkdir(self, path: str) -> None:
        hdfs.connect().mkdir(hdfs.path_of(path))

    def put(self, src: str, path: str) -> None:
        hdfs.connect().put_file(src, hdfs.path_of(path))

    def rm(self, path_glob: str) -> None:
        hdfs.connect().rm(hdfs.path_of(path_glob), recursive=True)


class YarnRunner(HadoopJobRunner):  # type: ignore[misc]
    application: str | None = None
    diagnostics = ""  # YARN's own reason for failing the job

    @cached_property
    def fs(self) -> CompositeFilesystem:
        filesystem = CompositeFilesystem()
        filesystem.add_fs("hadoop", WebHdfsFilesystem())
        filesystem.add_fs("local", LocalFilesystem())
        return filesystem

    def task_error(self) -> str | None:
        """Waits for the tasks' logs, and returns the last line of their last Python traceback.

        mrjob itself looks for the logs only on this machine's disk.
        """
        deadline = time.monotonic() + _SECONDS_FOR_LOGS
        while time.monotonic() < deadline:
            logs = self._yarn("logs", "-applicationId", str(self.application))
            if errors := _TRACEBACK.findall(logs):
                return str(errors[-1])
            time.sleep(1)
        return None

    def _run_hadoop(self, hadoop_args: list[str], env: Any, record_callback: Any) -> Any:
        """Runs the client and notes the application's ID. An interruption kills the application."""

        def watch(record: dict[str, Any]) -> None:
            if found := re.search(r"application_\d+_\d+", record["message"]):
                self.application = self.application or found[0]
            if "failed with state" in record["message"]:
                self.diagnostics = record["message"]
            record_callback(record)

        # mrjob's own method never calls `record_callback`.
        with subprocess.Popen(
            hadoop_args, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env
        ) as client:
            try:
                interpretation = _interpret_hadoop_jar_command_stderr(client.stdout, watch)
                return client.wait(), interpretation
            except BaseException:
                client.kill()
                if self.application:
                    self._yarn("application", "-kill", self.application)
                raise

    def _yarn(self, *arguments: str) -> str:
        """Returns a `yarn` command's output. It never raises, since it runs after a failure."""
        command = [str(Path(self.get_hadoop_bin()[0]).with_name("yarn")), *arguments]
        try:
            done = subprocess.run(command, capture_output=True, timeout=60)
        except OSError, subprocess.TimeoutExpired:
            return ""
        return done.stdout.decode(errors="replace")
