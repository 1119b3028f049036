---
configuration_classpath: "{{ prefix }}/conf,{{ prefix }}/runtime/hadoop/lib/*"

configuration_yarn:
  yarn.resourcemanager.hostname: "{{ master_address }}"
  yarn.resourcemanager.address: "{{ master_address }}:{{ ports.resourcemanager }}"
  yarn.resourcemanager.scheduler.address: "{{ master_address }}:{{ ports.resourcemanager_scheduler }}"
  yarn.resourcemanager.resource-tracker.address: "{{ master_address }}:{{ ports.resourcemanager_tracker }}"
  yarn.resourcemanager.admin.address: "{{ master_address }}:{{ ports.resourcemanager_admin }}"
  yarn.resourcemanager.webapp.address: "{{ master_address }}:{{ ports.resourcemanager_web }}"
  # YARN refuses the workers in this file, which have missed a deploy of the mining library.
  yarn.resourcemanager.nodes.exclude-path: "{{ outdated_workers }}"
  # By default a job waits ten minutes for the tasks of a dead worker, and minutes to reach it.
  yarn.nm.liveness-monitor.expiry-interval-ms: 45000
  yarn.client.nodemanager-connect.max-wait-ms: 10000
  yarn.client.nodemanager-connect.retry-interval-ms: 5000
  yarn.resourcemanager.connect.retry-interval.ms: 1000
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: "{{ cluster.plan.heartbeat_ms }}"
  yarn.resourcemanager.max-completed-applications: 1000
  yarn.client.application-client-protocol.poll-interval-ms: 50
  yarn.application.classpath: "{{ configuration_classpath }}"
  yarn.scheduler.minimum-allocation-mb: "{{ cluster.plan.step }}"
  yarn.scheduler.maximum-allocation-mb: "{{ cluster.plan.largest_container }}"
  yarn.nodemanager.hostname: "{{ node.address }}"
  # With a fixed port, a restarted NodeManager takes its own place instead of counting twice.
  yarn.nodemanager.address: "{{ node.address }}:{{ ports.nodemanager }}"
  yarn.nodemanager.localizer.address: "{{ node.address }}:{{ ports.nodemanager_localizer }}"
  yarn.nodemanager.webapp.address: "{{ node.address }}:{{ ports.nodemanager_web }}"
  yarn.nodemanager.resource.memory-mb: "{{ configuration_worker.yarn_memory }}"
  yarn.nodemanager.resource.cpu-vcores: "{{ node.cores }}"
  yarn.nodemanager.aux-services: mapreduce_shuffle
  yarn.nodemanager.local-dirs: "{{ node.disks | join('/nodemanager,') }}/nodemanager"
  yarn.nodemanager.log-dirs: "{{ data }}/logs/containers"
  # A JVM's address space is many times its memory, so only physical memory is checked.
  yarn.nodemanager.vmem-check-enabled: false
  yarn.nodemanager.pmem-check-enabled: true
  # The default drops a disk that is 90% full, however much is left on it.
  yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage: 100
  yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb: "{{ cluster.free_disk // 4 }}"
  yarn.nodemanager.disk-health-checker.interval-ms: 15000
  yarn.nodemanager.health-checker.script.path: "{{ prefix }}/conf/check-heartbeat"
  yarn.nodemanager.health-checker.script.opts: "{{ prefix }}/run/heartbeat"
  yarn.nodemanager.health-checker.interval-ms: 5000
  yarn.log-aggregation-enable: true
  yarn.log-aggregation.retain-seconds: 604800
  yarn.log.server.url: http://{{ master_address }}:{{ ports.historyserver_web }}/jobhistory/logs

configuration_scheduler:
  yarn.scheduler.capacity.root.queues: default
  yarn.scheduler.capacity.root.default.capacity: 100
  yarn.scheduler.capacity.maximum-am-resource-percent: "{{ cluster.plan.application_master_share }}"
  # A task's input only names its block, so waiting for the node that holds it gains nothing.
  yarn.scheduler.capacity.node-locality-delay: 0
