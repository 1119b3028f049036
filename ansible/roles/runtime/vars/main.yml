---
runtime_folder: "{{ prefix }}/runtimes/{{ cluster.runtime }}"

runtime_private_paths: "{{ node.disks + [data ~ '/logs', data ~ '/logs/spark', data ~ '/tmp', prefix ~ '/jobs', prefix ~ '/run'] }}"

runtime_entries:
  - { path: "{{ runtime_private_paths }}", owner: "{{ cluster.user }}", mode: "0700" }
  - path: ["{{ prefix }}/bin", "{{ prefix }}/conf", "{{ runtime_folder }}/hadoop/bin"]
  - { path: "{{ prefix }}/bin/apriori-env", text: "{{ lookup('ansible.builtin.template', 'apriori-env.j2') }}", mode: "0755" }
  - { path: "{{ prefix }}/bin/apriori-kit", text: "{{ lookup('ansible.builtin.template', 'apriori-kit.j2') }}", mode: "0755" }
  - { path: "{{ prefix }}/bin/spark-history", text: "{{ lookup('ansible.builtin.template', 'spark-history.j2') }}", mode: "0755" }
  - { path: "{{ prefix }}/bin/start-daemons", text: "{{ lookup('ansible.builtin.template', 'start-daemons.j2') }}", mode: "0755" }
  - { path: "{{ prefix }}/bin/supervisorctl", text: "{{ lookup('ansible.builtin.template', 'supervisorctl.j2') }}", mode: "0755" }
  - { path: "{{ prefix }}/supervisord.conf", text: "{{ lookup('ansible.builtin.template', 'supervisord.conf.j2') }}" }
  - { path: "{{ runtime_folder }}/packages/apriori-jobs.pth", text: "{{ prefix }}/jobs/current\n{{ prefix }}/programs\n" }
  # Python warns of a missing folder in a .pth file, so both exist from the start.
  - { path: "{{ prefix }}/jobs/current", target: ., once: true }
  - path: ["{{ prefix }}/programs", "{{ prefix }}/driver-java", "{{ prefix }}/driver-java/bin"]
  - { path: "{{ prefix }}/driver-java/bin/java", text: "{{ lookup('ansible.builtin.template', 'driver-java.j2') }}", mode: "0755" }
  - { path: "{{ runtime_folder }}/hadoop/bin/hadoop", text: "{{ lookup('ansible.builtin.template', 'hadoop.j2') }}", mode: "0755" }
  - { path: "{{ runtime_folder }}/hadoop/bin/hdfs", target: hadoop }
  - { path: "{{ runtime_folder }}/hadoop/bin/mapred", target: hadoop }
  - { path: "{{ runtime_folder }}/hadoop/bin/yarn", target: hadoop }
  - { path: "{{ prefix }}/runtime", target: "{{ runtime_folder }}" }
