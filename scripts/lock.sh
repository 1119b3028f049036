#!/bin/sh
# Pin everything again, after a change to pyproject.toml or requirements/runtime/versions.yml.
# Arguments go to uv: `scripts/lock.sh --upgrade` takes the latest release of each library.
set -eu

pin() {
    .venv/bin/uv pip compile --quiet --universal --generate-hashes --no-header --no-annotate "$@"
}

pin pyproject.toml --all-extras --group dev -o requirements/dev.txt "$@"
pin pyproject.toml --extra spark --extra hadoop --extra delta --group node -c requirements/dev.txt \
    -o requirements/runtime/python.txt "$@"
pin benchmarks/requirements.in -c requirements/dev.txt -o benchmarks/requirements.txt "$@"
.venv/bin/python -m apriori_lab.cluster.runtime.lock
