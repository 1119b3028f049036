---
- name: Prepare on the operator's machine
  delegate_to: localhost
  block:
    - name: Make the cluster's SSH key
      ansible.builtin.command:
        argv: [ssh-keygen, -q, -t, ed25519, -N, "", -C, "", -f, "{{ cluster.state }}/key"]
        creates: "{{ cluster.state }}/key"

    - name: Write the SSH settings
      ansible.builtin.template:
        src: ssh_config.j2
        dest: "{{ cluster.state }}/ssh_config"
        mode: "0600"

- name: Add a host to build the image on
  ansible.builtin.add_host:
    name: image-builder
    groups: [image_builder, containers]
    plan_cluster: "{{ cluster }}"
  when: not plan_has_image
