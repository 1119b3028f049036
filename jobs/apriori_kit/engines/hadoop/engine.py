"""Runs jobs with mrjob: streaming on YARN, or mrjob's own runner where there is no cluster."""

import logging
import os
import posixpath
import re
import shlex
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import mrjob
from mrjob.local import LocalMRJobRunner
from mrjob.step import StepFailedException

from apriori_kit.engines import failures
from apriori_kit.engines.contract import Batch, Capacity, Job, Resources
from apriori_kit.engines.hadoop import part_files
from apriori_kit.engines.hadoop.streaming_job import PLAN, StreamingJob
from apriori_kit.engines.hadoop.yarn_runner import WebHdfsFilesystem, YarnRunner
from apriori_kit.engines.remote import TemporaryFolder, data_memory, task_environment
from apriori_kit.storage import hdfs

_JAVA_STACK_FRAME = re.compile(r"\n\tat .*")

# With no handler, Python would print mrjob's remarks on its own configuration for every job.
logging.getLogger("mrjob").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Folder:
    """A dataset, in the layout of `part_files`."""

    path: str
    parts: int


class HadoopEngine:
    name = "hadoop"

    def __init__(self, resources: Resources) -> None:
        self._on_yarn = hdfs.is_configured()
        self._temporary = TemporaryFolder(on_hdfs=self._on_yarn)
        self.versions = {"mrjob": mrjob.__version__}
        self.applications: list[str] = []
        if self._on_yarn:
            site = hdfs.site()
            self.ran_on = "YARN"
            self.versions["hadoop"] = WebHdfsFilesystem().get_hadoop_version()
            self.capacity = Capacity(
                maps=int(site.get("mapreduce.job.maps", 8)),
                reduces=int(site.get("mapreduce.job.reduces", 8)),
                memory=resources.memory or data_memory(site.get("apriori.task.memory.mb", "512")),
            )
        else:
            own = resources.on_this_machine()
            self.ran_on = "mrjob's local runner"
            self.capacity = Capacity(own.maps, own.reduces, own.task_memory)

    def share(self, path: str) -> str:
        return self._temporary.share(path)

    def put(self, parts: Sequence[Sequence[Batch]]) -> Folder:
        folder = Folder(self._temporary.new_name(), len(parts))
        for part, batches in enumerate(parts):
            part_files.write(folder.path, part, batches)
        return folder

    def run(self, job: Job, over: Folder) -> Folder:
        output = Folder(self._temporary.new_name(), job.reducers if job.reduce else over.parts)
        with tempfile.TemporaryDirectory(prefix="apriori-kit-") as staging:
            Path(staging, PLAN).write_bytes(cloudpickle.dumps((job, over.path)))
            Path(staging, "parts").write_text("".join(f"{part}\n" for part in range(over.parts)))
            runner = self._runner(job, Path(staging), output)
            try:
                with _explaining_failure(job, runner):
                    runner.run()
            finally:
                if self._on_yarn and runner.application:
                    self.applications.append(runner.application)
        return output

    def fetch(self, dataset: Folder, names: Collection[str]) -> list[Batch]:
        return [batch for name in names for batch in self.stream(dataset, name)]

    def stream(self, dataset: Folder, name: str) -> Iterator[Batch]:
        for part in range(dataset.parts):
            yield from part_files.read(dataset.path, name, part)

    def drop(self, dataset: Folder) -> None:
        self._temporary.remove(dataset.path)

    def close(self) -> None:
        self._temporary.remove()

    def _runner(self, job: Job, staging: Path, output: Folder) -> Any:
        arguments = [] if job.reduce else ["--map-only"]
        script = StreamingJob(arguments)
        options = {
            "mr_job_script": script.mr_job_script(),
            "steps": [step.description(0) for step in script.steps()],
            "extra_args": arguments,
            "input_paths": [str(staging / "parts")],
            "output_dir": output.path,
            "upload_files": [str(staging / PLAN)],
            "sort_values": bool(job.reduce),
            "jobconf": {
                "mapreduce.job.name": f"apriori-kit {job.name}",
                "mapreduce.job.tags": os.environ.get("APRIORI_KIT_YARN_TAGS"),
                "mapreduce.job.reduces": job.reducers if job.reduce else 0,
                "mapreduce.input.lineinputformat.linespermap": 1,
            },
            "cmdenv": task_environment(),
            "python_bin": shlex.quote(sys.executable),
            "local_tmp_dir": str(staging),
            "bootstrap_mrjob": False,
            "check_input_paths": False,
            "conf_paths": [],
            "cleanup": "NONE",
        }
        if not self._on_yarn:
            return LocalMRJobRunner(num_cores=self.capacity.maps, **options)
        return YarnRunner(
            hadoop_input_format="org.apache.hadoop.mapred.lib.NLineInputFormat",
            hadoop_tmp_dir=posixpath.join(self._temporary.root, "mrjob"),
            **options,
        )


@contextmanager
def _explaining_failure(job: Job, runner: object) -> Iterator[None]:
    """Raises a failed job's error with the likeliest cause, which mrjob finds but only logs."""
    causes: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            causes.append(record.getMessage().strip())

    logger, collector = logging.getLogger("mrjob"), Collector(logging.WARNING)
    logger.addHandler(collector)
    try:
        yield
    except StepFailedException as error:
        report = _JAVA_STACK_FRAME.sub("", "\n".join([*causes, str(error)]))
        cause = report
        if isinstance(runner, YarnRunner):
            cause = f"{report}\n{runner.diagnostics}".strip()
            if "subprocess failed" in report:
                cause = runner.task_error() or cause
        raise failures.error_for(f"Job {job.name}", cause, report) from error
    finally:
        logger.removeHandler(collector)
