import shutil
import subprocess
import sys

import pytest

from apriori_lab.cluster.node.firewall import jvms_under


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_jvm_of_the_installation_is_found_whoever_started_it(tmp_path):
    programs = [tmp_path / name for name in ("ours/bin/java", "ours/bin/sh", "theirs/bin/java")]
    processes = []
    for program in programs:
        program.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy("/bin/sh", program)
        processes.append(subprocess.Popen(["sh"], executable=program, stdin=subprocess.PIPE))
    found = jvms_under(tmp_path / "ours")
    for process in processes:
        process.communicate()
    assert found == {processes[0].pid}
    assert jvms_under(tmp_path / "ours") == set()
