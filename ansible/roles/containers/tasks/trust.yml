---
# Host keys come through the Docker engine, so even the first SSH connection is checked.
- name: Exchange SSH keys
  ansible.builtin.command:
    argv:
      - docker
      - exec
      - --user=root
      - "{{ container }}"
      - sh
      - /usr/local/sbin/admit.sh
      - "{{ lookup('ansible.builtin.file', cluster.state ~ '/key.pub') }}"
  register: containers_host_key
  changed_when: false
  delegate_to: localhost

- name: Record the host keys # noqa: run-once[task]
  ansible.builtin.template:
    src: known_hosts.j2
    dest: "{{ cluster.state }}/{{ 'builder_host' if 'image_builder' in group_names else 'known_hosts' }}"
    mode: "0600"
  delegate_to: localhost
  run_once: true
