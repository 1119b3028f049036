"""What tasks in other processes need: a folder that all can reach, variables, and memory."""

import os
import posixpath
import secrets
import tempfile
from contextlib import suppress

from pyarrow import fs

from apriori_kit.errors import RunError
from apriori_kit.options.sizes import MIB
from apriori_kit.storage import files
lazy from apriori_kit.storage import hdfs

# Python, Arrow and Numba take this much memory before a task holds any data.
_PROCESS_OVERHEAD = 200 * MIB
_LEAST_DATA_MEMORY = 64 * MIB


class TemporaryFolder:
    """A folder for one run's files, on HDFS or on this machine."""

    def __init__(self, *, on_hdfs: bool) -> None:
        self._on_hdfs = on_hdfs
        self._names = 0
        if on_hdfs:
            self.root = f"hdfs:///user/{hdfs.user()}/.apriori-kit/{secrets.token_hex(6)}"
        else:
            self.root = tempfile.mkdtemp(prefix="apriori-kit-")

    def new_name(self, suffix: str = "") -> str:
        self._names += 1
        return posixpath.join(self.root, f"{self._names}{suffix}")

    def share(self, path: str) -> str:
        """Copies a local file into the folder if that is on HDFS. Returns the path for tasks."""
        if not (self._on_hdfs and files.is_local(path)):
            return path
        shared = self.new_name()
        with files.create(shared) as stream, open(path, "rb") as source:  # noqa: PTH123
            stream.upload(source, buffer_size=16 * MIB)
        return shared

    def remove(self, folder: str | None = None) -> None:
        """Removes a folder inside this one, or by default this whole folder."""
        # Failing to tidy up must not hide the answer, or the error that ended the run.
        with suppress(OSError, RunError):
            filesystem, path = files.resolve(folder or self.root)
            if filesystem.get_file_info(path).type == fs.FileType.Directory:
                filesystem.delete_dir(path)


def task_environment() -> dict[str, str]:
    """The environment variables that a task needs from the driver."""
    names = ("APRIORI_KIT_CACHE", "HADOOP_CONF_DIR", "HADOOP_USER_NAME")
    # No kernel uses BLAS, whose idle threads would each reserve memory.
    return {"OPENBLAS_NUM_THREADS": "1"} | {n: os.environ[n] for n in names if n in os.environ}


def data_memory(process_megabytes: str) -> int:
    """The bytes that are left for data in a Python process of that size."""
    return max(int(process_megabytes) * MIB - _PROCESS_OVERHEAD, _LEAST_DATA_MEMORY)
