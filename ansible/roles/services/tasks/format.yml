---
- name: Look for HDFS on the master # noqa: run-once[task]
  ansible.builtin.stat:
    path: "{{ data }}/namenode/current/VERSION"
  register: services_namenode
  run_once: true

- name: Format a new HDFS
  when: not services_namenode.stat.exists
  block:
    - name: Look for blocks on the workers
      ansible.builtin.find:
        paths: "{{ node.disks | map('regex_replace', '$', '/datanode/current') | list }}"
        patterns: VERSION
      register: services_blocks
      when: inventory_hostname != cluster.master

    - name: Refuse to format over data
      ansible.builtin.fail:
        msg: |-
          It holds blocks of an HDFS whose metadata is not in the master's node_data.
          Bring the master's data back, or erase both with `apriori-lab down --wipe`.
      when: services_blocks.matched | default(0) > 0

    # Without -force, Hadoop itself refuses to format a folder that holds anything.
    - name: Format HDFS
      ansible.builtin.command:
        argv: "{{ in_runtime + ['hdfs', 'namenode', '-format', '-nonInteractive'] }}"
      changed_when: true
      when: inventory_hostname == cluster.master
