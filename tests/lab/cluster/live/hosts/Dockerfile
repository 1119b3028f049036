# A lab machine for the tests: the bare host, with nftables and systemd's own tools.
ARG HOST_IMAGE
FROM ${HOST_IMAGE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends nftables systemd \
    && useradd --no-create-home visitor
COPY systemctl boot old-nft /usr/local/bin/
CMD ["boot"]
