---
configuration_core:
  fs.defaultFS: hdfs://{{ master_address }}:{{ ports.namenode }}
  hadoop.tmp.dir: "{{ data }}/tmp"
  hadoop.security.group.mapping: org.apache.hadoop.security.ShellBasedUnixGroupsMapping
  io.file.buffer.size: 65536
  ipc.client.connect.retry.interval: 500
  ipc.client.connect.max.retries: 20

configuration_hdfs:
  dfs.namenode.http-address: "{{ master_address }}:{{ ports.namenode_web }}"
  dfs.namenode.name.dir: file://{{ data }}/namenode
  dfs.hosts.exclude: "{{ configuration_leaving }}"
  dfs.namenode.safemode.extension: 0
  # A worker that has been silent for half a minute is tried last.
  dfs.namenode.avoid.read.stale.datanode: true
  dfs.namenode.avoid.write.stale.datanode: true
  # HDFS gives a silent worker up after 45 s, as YARN does: twice this interval, and 30 s more.
  dfs.namenode.heartbeat.recheck-interval: 7500
  # The defaults would take minutes to drain a worker of a few hundred blocks.
  dfs.namenode.decommission.interval: 3
  dfs.namenode.replication.max-streams: 20
  dfs.namenode.replication.max-streams-hard-limit: 40
  dfs.namenode.replication.work.multiplier.per.iteration: 20
  dfs.datanode.hostname: "{{ node.address }}"
  dfs.datanode.address: "{{ node.address }}:{{ ports.datanode }}"
  dfs.datanode.ipc.address: "{{ node.address }}:{{ ports.datanode_ipc }}"
  dfs.datanode.http.address: "{{ node.address }}:{{ ports.datanode_web }}"
  dfs.datanode.data.dir: file://{{ node.disks | join('/datanode,file://') }}/datanode
  # Containers share one machine, so a power cut would lose every copy that is not yet on disk.
  dfs.datanode.synconclose: true
  # HDFS stops writing before YARN would drop the disk.
  dfs.datanode.du.reserved: "{{ cluster.free_disk // 2 * 1048576 }}"
  dfs.replication: "{{ cluster.plan.replication }}"
  dfs.webhdfs.enabled: true
  # A small cluster may have no spare DataNode to repair an append with.
  dfs.client.block.write.replace-datanode-on-failure.best-effort: true
