---
configuration_spark:
  spark.master: yarn
  spark.yarn.jars: local:{{ prefix }}/runtime/spark/jars/*
  # A container would otherwise inherit the NodeManager's Java 8.
  spark.yarn.appMasterEnv.JAVA_HOME: "{{ spark_java }}"
  spark.executorEnv.JAVA_HOME: "{{ spark_java }}"
  spark.driver.host: "{{ master_address }}"
  spark.driver.port: "{{ ports.spark_driver }}"
  spark.blockManager.port: "{{ ports.spark_blocks }}"
  spark.ui.port: "{{ ports.spark_ui }}"
  # Nothing starts a Spark Connect server, but a user can.
  spark.connect.grpc.binding.port: "{{ ports.spark_connect }}"
  spark.port.maxRetries: "{{ ports.spark_blocks - ports.spark_driver - 1 }}"
  spark.driver.memory: "{{ cluster.plan.driver_heap }}m"
  spark.driver.defaultJavaOptions: "{{ configuration_long_lived }} {{ configuration_tmp }} -Dderby.stream.error.file={{ data }}/logs/derby.log"
  spark.yarn.am.memory: "{{ cluster.plan.application_master_heap }}m"
  spark.yarn.am.memoryOverhead: "{{ cluster.plan.application_master - cluster.plan.application_master_heap }}m"
  spark.yarn.am.extraJavaOptions: "{{ configuration_jvm }} {{ configuration_quick_start }}"
  spark.yarn.submit.file.replication: "{{ cluster.plan.replication }}"
  spark.yarn.clientLaunchMonitorInterval: 200ms

  spark.executor.instances: "{{ cluster.plan.executors }}"
  spark.executor.cores: 1
  spark.executor.memory: "{{ cluster.plan.executor_heap }}m"
  spark.executor.memoryOverhead: "{{ cluster.plan.task - cluster.plan.executor_heap }}m"
  spark.executor.defaultJavaOptions: "{{ configuration_long_lived }}"
  spark.apriori.task.memory.mb: "{{ cluster.plan.executor_python }}"
  # Spark sets 300 MiB of every heap aside, and refuses a heap under 450 MiB. Only this changes it.
  spark.testing.reservedMemory: "{{ [cluster.plan.executor_heap // 3, 300] | min * 1048576 }}"

  spark.default.parallelism: "{{ cluster.plan.parallelism }}"
  spark.sql.shuffle.partitions: "{{ cluster.plan.parallelism }}"
  # Otherwise the first executor to register takes all the tasks of the first job.
  spark.scheduler.minRegisteredResourcesRatio: 1.0

  # By default a table's rows would go to each executor's own disk, and its name would be forgotten
  # when the application ends. The catalog is opened only by an application that uses a table.
  spark.sql.warehouse.dir: hdfs:///user/{{ cluster.user }}/warehouse
  spark.sql.catalogImplementation: hive
  spark.hadoop.javax.jdo.option.ConnectionURL: jdbc:derby:;databaseName={{ data }}/metastore;create=true

  spark.eventLog.enabled: true
  # Each application's log is one plain file.
  spark.eventLog.rolling.enabled: false
  spark.eventLog.compress: false
  spark.eventLog.dir: file://{{ data }}/logs/spark
  spark.history.fs.logDirectory: file://{{ data }}/logs/spark
  spark.history.fs.cleaner.enabled: true
  spark.history.ui.port: "{{ ports.spark_history_web }}"
  spark.yarn.historyServer.address: "{{ master_address }}:{{ ports.spark_history_web }}"
