---
# `apriori-lab scale` runs this on the machines that it has stopped, if they cannot leave after all.
- name: Start the cluster on its machines again
  hosts: machines
  gather_facts: false
  become: true
  tasks:
    - name: Start the daemons
      ansible.builtin.systemd_service:
        name: "{{ unit }}"
        state: started
        enabled: true
