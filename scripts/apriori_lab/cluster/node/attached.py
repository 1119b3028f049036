"""attached FOLDER COMMAND...: runs a command, and interrupts it when standard input ends.

SSH sends no signal to a command that has no terminal, and a terminal would mix its two outputs.
"""

import os
import signal
import subprocess
import sys
import threading


def interrupt_at_end_of_input(job: subprocess.Popen[bytes]) -> None:
    os.read(0, 1)
    job.send_signal(signal.SIGINT)


if __name__ == "__main__":
    # If this process ignored SIGINT, the command would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    job = subprocess.Popen(sys.argv[2:], cwd=sys.argv[1], stdin=subprocess.DEVNULL)
    threading.Thread(target=interrupt_at_end_of_input, args=[job], daemon=True).start()
    code = job.wait()
    if code == -signal.SIGKILL:
        sys.exit("The driver was killed, most likely for lack of memory on the master.")
    sys.exit(code if code >= 0 else 1)
