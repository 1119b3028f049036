---
- name: Prepare a bare host
  delegate_to: localhost
  block:
    - name: Build the bare host
      ansible.builtin.command:
        argv:
          - docker
          - build
          - --quiet
          - --network=host
          - --build-arg=BASE_IMAGE={{ cluster.base_image }}
          - --tag={{ cluster.host_image }}
          - "{{ playbook_dir }}/../docker"
      changed_when: true

    - name: Remove the host of an interrupted build
      ansible.builtin.command:
        argv: [docker, rm, --force, "{{ container }}"]
      register: containers_removed
      changed_when: containers_removed.stdout != ""
      failed_when: false

    - name: Start a bare host
      ansible.builtin.command:
        argv:
          - docker
          - run
          - --detach
          - --init
          - --name={{ container }}
          - --hostname=localhost
          - --network=none
          - --label={{ docker_label }}
          # An image takes nothing from a tmpfs, so no key can get into it.
          - --tmpfs=/etc/ssh/keys:mode=755
          - "{{ containers_open_files }}"
          - "{{ cluster.host_image }}"
          - sleep
          - infinity
      changed_when: true

- name: Exchange keys
  ansible.builtin.import_tasks: trust.yml

- name: Install the runtime
  ansible.builtin.import_role:
    name: runtime

- name: Save the node image
  ansible.builtin.command:
    argv: "{{ item }}"
  loop:
    - [docker, commit, --change=LABEL apriori.cluster="", "{{ container }}", "{{ cluster.node_image }}"]
    - [docker, rm, --force, "{{ container }}"]
  changed_when: true
  delegate_to: localhost
