---
# What the nodes run. `make lock` turns this into pins.json; python.txt pins the Python packages.
python: "3.15"
spark_java: "25"
hadoop_java: "8"
hadoop: 2.7.7

# Platforms whose Java and Python are pinned to a build. Others take the newest of the versions above.
pinned_platforms: [linux-64]

# These come with their run-time dependencies.
hadoop_modules:
  - hadoop-common
  - hadoop-hdfs
  - hadoop-mapreduce-client-app
  - hadoop-mapreduce-client-hs
  - hadoop-mapreduce-client-jobclient
  - hadoop-mapreduce-examples
  - hadoop-streaming
  - hadoop-yarn-server-nodemanager
  - hadoop-yarn-server-resourcemanager
