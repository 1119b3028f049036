---
configuration_is_master: "{{ inventory_hostname == cluster.master }}"
configuration_worker: "{{ dict(cluster.workers | zip(cluster.plan.workers))[inventory_hostname] | default(cluster.plan.workers[0]) }}"
configuration_leaving: "{{ prefix }}/run/leaving"

# An inventory's own settings win over the kit's.
configuration_sites:
  core: "{{ configuration_core | combine(core_site | default({})) }}"
  hdfs: "{{ configuration_hdfs | combine(hdfs_site | default({})) }}"
  yarn: "{{ configuration_yarn | combine(yarn_site | default({})) }}"
  mapred: "{{ configuration_mapred | combine(mapred_site | default({})) }}"
  scheduler: "{{ configuration_scheduler | combine(capacity_scheduler | default({})) }}"

configuration_entries:
  - path: "{{ prefix }}/conf/spark"
  - path: "{{ prefix }}/conf/core-site.xml"
    text: "{{ lookup('ansible.builtin.template', 'site.xml.j2', template_vars={'site': configuration_sites.core}) }}"
  - path: "{{ prefix }}/conf/hdfs-site.xml"
    text: "{{ lookup('ansible.builtin.template', 'site.xml.j2', template_vars={'site': configuration_sites.hdfs}) }}"
  - path: "{{ prefix }}/conf/yarn-site.xml"
    text: "{{ lookup('ansible.builtin.template', 'site.xml.j2', template_vars={'site': configuration_sites.yarn}) }}"
  - path: "{{ prefix }}/conf/mapred-site.xml"
    text: "{{ lookup('ansible.builtin.template', 'site.xml.j2', template_vars={'site': configuration_sites.mapred}) }}"
  - path: "{{ prefix }}/conf/capacity-scheduler.xml"
    text: "{{ lookup('ansible.builtin.template', 'site.xml.j2', template_vars={'site': configuration_sites.scheduler}) }}"
  - path: "{{ prefix }}/conf/log4j.properties"
    text: "{{ lookup('ansible.builtin.file', 'log4j.properties', rstrip=false) }}"
  - path: "{{ prefix }}/conf/check-heartbeat"
    text: "{{ lookup('ansible.builtin.file', 'check-heartbeat', rstrip=false) }}"
    mode: "0755"
  - path: "{{ prefix }}/conf/client.options"
    text: "-Xmx256m {{ configuration_jvm }} {{ configuration_quick_start }} {{ configuration_tmp }}\n"
  - path: "{{ prefix }}/conf/spark-history.options"
    text: "-Xmx{{ cluster.plan.master_daemon_heap }}m {{ configuration_long_lived }} {{ configuration_tmp }}\n"
  - path: "{{ prefix }}/conf/spark/spark-defaults.conf"
    text: "{{ lookup('ansible.builtin.template', 'spark-defaults.conf.j2') }}"
  - path: "{{ prefix }}/conf/spark/spark-env.sh"
    text: "JAVA_HOME={{ prefix }}/driver-java\n"
  - path: "{{ prefix }}/conf/spark/log4j2.properties"
    text: "{{ lookup('ansible.builtin.file', 'log4j2.properties', rstrip=false) }}"
  - path: "{{ prefix }}/conf/cluster.json"
    text: "{{ configuration_members | to_json }}"
  - { path: "{{ configuration_leaving }}", text: "", owner: "{{ cluster.user }}", once: true }
  - { path: "{{ outdated_workers }}", text: "", owner: "{{ cluster.user }}", once: true }
  # This file comes last, because a supervisord that starts now would run the daemons at once.
  - path: "{{ prefix }}/conf/daemons.ini"
    text: "{{ lookup('ansible.builtin.template', 'daemons.ini.j2') }}"

configuration_programs: >-
  {%- set entries = [{'path': [programs | dirname | dirname, programs | dirname, programs]}] -%}
  {%- for name, text in plan_programs.items() -%}
  {%- set _ = entries.append({'path': programs ~ '/' ~ name, 'text': text}) -%}
  {%- endfor -%}
  {{ entries }}

# What the programs in apriori_lab/cluster/node know of the cluster.
configuration_members:
  master: "{{ master_address }}"
  workers: "{{ cluster.workers | map('extract', cluster.nodes, 'address') | list }}"
  ports: "{{ ports }}"
  leaving: "{{ configuration_leaving }}"
  outdated: "{{ outdated_workers }}"
  supervisord_pid: "{{ prefix }}/run/supervisord.pid"
  replication: "{{ configuration_sites.hdfs['dfs.replication'] }}"
  patience: "{{ plan_host.cluster_patience | int }}"

configuration_jvm: -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true -Djava.security.egd=file:/dev/./urandom
configuration_tmp: -Djava.io.tmpdir={{ data }}/tmp
# These options halve a JVM's start-up time, but slow a long computation.
configuration_quick_start: -XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -Xshare:auto
configuration_long_lived: "{{ configuration_jvm }} {{ configuration_quick_start if cluster.plan.small else '-XX:TieredStopAtLevel=4' }}"

# A daemon restarts when a setting changes in a file that it reads, unless it ignores that setting.
configuration_master_daemons:
  namenode:
    launcher: hdfs
    reads: [core, hdfs]
    ignores: dfs\.datanode\.
  resourcemanager:
    launcher: yarn
    reads: [core, yarn, scheduler]
    ignores: yarn\.nodemanager\.
  historyserver:
    launcher: mapred
    reads: [core, yarn, mapred]
    ignores: (?!fs\.|hadoop\.|ipc\.|yarn\.log|yarn\.nodemanager\.remote-app-log|mapreduce\.jobhistory\.)
configuration_worker_daemons:
  datanode:
    launcher: hdfs
    reads: [core, hdfs]
    ignores: dfs\.namenode\.
  nodemanager:
    launcher: yarn
    reads: [core, yarn, mapred]
    ignores: yarn\.(scheduler|resourcemanager\.nodemanagers|nm|app)\.|mapreduce\.(?!shuffle)|apriori\.
