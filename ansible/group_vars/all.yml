---
ansible_pipelining: true
ansible_host_key_checking: true
# The default is in the SSH user's home folder.
ansible_remote_tmp: /var/tmp

# Set by the plan role: see Manifest in apriori_lab/cluster/planning/manifest.py.
cluster: "{{ plan_cluster }}"
node: "{{ cluster.nodes[inventory_hostname] | default(cluster.nodes[cluster.master]) }}"
data: "{{ node.disks[0] }}"
master_address: "{{ cluster.nodes[cluster.master].address }}"
prefix: "{{ cluster.prefix }}"
ports: "{{ cluster.ports }}"
spark_java: "{{ prefix }}/runtime/spark-java/lib/jvm"

# What a machine holds of a cluster, outside its folders and in them.
unit: apriori-{{ cluster.name }}.service
firewall_table: inet apriori_{{ cluster.name | replace('-', '_') }}
hosts_marker: "# {mark} apriori-kit {{ cluster.name }}"
folder_marker: .apriori-cluster

lab_step: ["{{ ansible_playbook_python }}", -m, apriori_lab.cluster.operations.playbook_steps]
in_runtime: ["{{ prefix }}/bin/apriori-env"]
supervisord: "{{ in_runtime + ['python', '-m', 'supervisor.supervisord', '-c', prefix ~ '/supervisord.conf'] }}"
