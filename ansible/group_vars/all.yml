---
ansible_pipelining: true
ansible_host_key_checking: true
# By default Ansible would leave a folder in the SSH user's home.
ansible_remote_tmp: /var/tmp

# The plan role sets plan_cluster. See Manifest in apriori_lab/cluster/planning/manifest.py.
cluster: "{{ plan_cluster }}"
node: "{{ cluster.nodes[inventory_hostname] | default(cluster.nodes[cluster.master]) }}"
data: "{{ node.disks[0] }}"
master_address: "{{ cluster.nodes[cluster.master].address }}"
prefix: "{{ cluster.prefix }}"
ports: "{{ cluster.ports }}"
programs: "{{ prefix }}/programs/apriori_lab/cluster/node"
outdated_workers: "{{ prefix }}/run/outdated"
spark_java: "{{ prefix }}/runtime/spark-java/lib/jvm"

# The names under which a machine holds the parts of a cluster.
unit: apriori-{{ cluster.name }}.service
firewall_table: apriori_{{ cluster.name | replace('-', '_') }}
hosts_marker: "# {mark} apriori-kit {{ cluster.name }}"
folder_marker: .apriori-cluster

lab_step: ["{{ ansible_playbook_python }}", -m, apriori_lab.cluster.operations.playbook_steps]
in_runtime: ["{{ prefix }}/bin/apriori-env"]
run_program: "{{ in_runtime + ['python', '-I', '-m'] }}"
supervisord: "{{ in_runtime + ['python', '-m', 'supervisor.supervisord', '-c', prefix ~ '/supervisord.conf'] }}"
