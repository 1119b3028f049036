---
# What an inventory may set, as docs/machines.md explains. apriori-lab reads this file too.
plan_defaults:
  cluster_name: default
  cluster_kind: machines
  cluster_prefix: /opt/apriori
  cluster_user: apriori
  cluster_first_port: 21000
  cluster_firewall: true
  cluster_free_disk: 2g
  cluster_patience: 120
  base_image: debian:bookworm-slim
  node_address:
  node_cores:
  node_data: /var/lib/apriori
  node_memory:
