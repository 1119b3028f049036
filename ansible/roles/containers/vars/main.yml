---
# Java 8 aborts when the limit is huge, as it is on some engines.
containers_open_files: --ulimit=nofile=4096:4096

containers_survey: "{{ containers_network.stdout | from_json }}"

containers_options:
  - --init
  - --restart=unless-stopped
  - --name={{ container }}
  - --hostname={{ node.address }}
  - --network={{ docker_network }}
  - --ip={{ containers_survey.addresses[inventory_hostname] }}
  - --network-alias={{ node.address }}
  # Docker resolves the members' names. Any other name fails at once, and no query leaves.
  - --dns=127.0.0.1
  - --user={{ cluster.user }}
  - --memory={{ node.memory }}m
  - --memory-swap={{ node.memory }}m
  - --label={{ docker_label }}
  - --label=apriori.memory={{ node.memory }}
  - "{{ containers_open_files }}"

containers_volumes: >-
  {% for folder in node.disks %}
  --mount=source={{ container }}.{{ loop.index0 }},target={{ folder }},volume-label={{ docker_label }}
  {% endfor %}

containers_definition: "{{ containers_options + containers_volumes.split() + [cluster.node_image] + supervisord }}"
containers_digest: "{{ containers_definition | join(' ') | hash('sha1') }}"
containers_found: "{{ containers_survey.containers[container] | default({}) }}"
containers_is_current: "{{ containers_found.definition | default('') == containers_digest }}"
