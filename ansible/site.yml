---
# inventory -> memory plan -> hosts -> runtime -> configuration -> services -> health check
- name: Plan the cluster
  hosts: master:workers
  gather_facts: false
  any_errors_fatal: true
  roles: [plan]

- name: Prepare Docker
  hosts: master:&containers
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Prepare keys, and a host to build the image on
      ansible.builtin.import_role:
        name: containers
        tasks_from: prepare

- name: Build the node image, unless it exists
  hosts: image_builder
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Build the image
      ansible.builtin.import_role:
        name: containers
        tasks_from: build

- name: Create the containers
  hosts: containers:!image_builder
  gather_facts: false
  any_errors_fatal: true
  roles: [containers]

- name: Install on the machines
  hosts: machines
  gather_facts: false
  any_errors_fatal: true
  roles: [machine, runtime]

- name: Start the daemons
  hosts: master:workers
  gather_facts: false
  any_errors_fatal: true
  roles: [configuration, services]

- name: Check the cluster
  hosts: master
  gather_facts: false
  roles: [health]
