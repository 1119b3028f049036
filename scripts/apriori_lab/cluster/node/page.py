"""page DAEMON PATH ACCEPT: prints a page's status and headers as a JSON line, then its body."""

import json
import shutil
import sys

from apriori_lab.cluster.node.daemons import address, send

if __name__ == "__main__":
    daemon, path, accept = sys.argv[1:]
    response = send("GET", address(daemon) + path, Accept=accept)
    print(json.dumps([response.status, response.getheaders()]), flush=True)
    shutil.copyfileobj(response, sys.stdout.buffer)
