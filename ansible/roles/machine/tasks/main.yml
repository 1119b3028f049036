---
- name: Prepare a machine as root
  become: true
  block:
    # A marker is the first file in each folder, so that a later check knows whose the folder is.
    - name: Claim the folders, and write the firewall's rules
      write_files:
        entries:
          - { path: "{{ machine_folders }}", once: true }
          - path: "{{ machine_folders | map('regex_replace', '$', '/' ~ folder_marker) | list }}"
            text: "{{ cluster.name }}\n"
          - path: "{{ prefix }}/firewall.rules"
            text: "{{ lookup('ansible.builtin.template', 'firewall.nft.j2') }}"
          - path: "{{ prefix }}/bin"
          - path: "{{ prefix }}/bin/firewall"
            text: "{{ lookup('ansible.builtin.template', 'firewall.j2') }}"
            mode: "0755"
      vars:
        machine_folders: "{{ [prefix] + node.disks }}"

    - name: Name the members in /etc/hosts
      ansible.builtin.blockinfile:
        path: /etc/hosts
        marker: "{{ hosts_marker }}"
        block: |
          {% for member in cluster.nodes.values() %}
          {{ member.ip }} {{ member.address }}
          {% endfor %}
        # This applies only if the file is a mount point, and so cannot be replaced whole.
        unsafe_writes: true
