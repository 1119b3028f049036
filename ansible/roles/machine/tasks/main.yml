---
- name: Prepare a machine as root
  become: true
  block:
    # A folder is signed before anything else goes into it, so that a later check knows it as ours.
    - name: Claim the folders, and write the firewall's rules
      write_files:
        entries:
          - { path: "{{ machine_folders }}", once: true }
          - path: "{{ machine_folders | map('regex_replace', '$', '/' ~ folder_marker) | list }}"
            text: "{{ cluster.name }}\n"
          - path: "{{ prefix }}/firewall.nft"
            text: "{{ lookup('ansible.builtin.template', 'firewall.nft.j2') }}"
      vars:
        machine_folders: "{{ [prefix] + node.disks }}"
      register: machine_written

    - name: Name the members in /etc/hosts
      ansible.builtin.blockinfile:
        path: /etc/hosts
        marker: "{{ hosts_marker }}"
        block: |
          {% for member in cluster.nodes.values() %}
          {{ member.ip }} {{ member.address }}
          {% endfor %}
        # Only where the file cannot be replaced whole, because it is mounted.
        unsafe_writes: true
