# A machine with the README's prerequisites and nothing else. The test mounts Python 3.15, which
# Debian does not have.
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates docker.io make openssh-client \
    && useradd --create-home newcomer
USER newcomer
WORKDIR /home/newcomer
