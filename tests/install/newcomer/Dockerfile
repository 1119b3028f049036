# A machine with the README's prerequisites and nothing else.
ARG BASE_IMAGE=debian:bookworm-slim
FROM ${BASE_IMAGE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        docker.io make openssh-client python3-venv \
    && useradd --create-home newcomer
USER newcomer
WORKDIR /home/newcomer
