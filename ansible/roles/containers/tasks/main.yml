---
# These tasks use Docker's own command, because it follows the user's context, with its TLS and SSH settings.
- name: Make the containers match the plan
  delegate_to: localhost
  block:
    - name: Create a network with no way in or out # noqa: run-once[task]
      ansible.builtin.command:
        argv: "{{ lab_step + ['network'] }}"
        stdin: "{{ {'name': cluster.name} | to_json }}"
      register: containers_network
      changed_when: containers_network.rc == 0 and (containers_network.stdout | from_json).changed
      run_once: true

    - name: Remove the containers whose definition has changed
      ansible.builtin.command:
        argv: "{{ item }}"
      loop: [[docker, stop, -t, "30", "{{ container }}"], [docker, rm, "{{ container }}"]]
      changed_when: true
      when: containers_found != {} and not containers_is_current

    - name: Start the containers
      ansible.builtin.command:
        argv: "{{ ['docker', 'start', container] if containers_is_current else containers_create }}"
      vars:
        containers_create: "{{ ['docker', 'run', '--detach', '--label=apriori.definition=' ~ containers_digest] + containers_definition }}"
      changed_when: true
      when: not (containers_is_current and containers_found.running)

    - name: Measure Docker's disk # noqa: run-once[task]
      ansible.builtin.command:
        argv: [docker, exec, "{{ container }}", df, --output=avail, -m, "{{ data }}"]
      register: containers_disk
      changed_when: false
      run_once: true

- name: Check Docker's disk # noqa: run-once[task]
  ansible.builtin.fail:
    msg: >-
      Docker's disk has {{ containers_disk.stdout_lines[-1] | trim }} MiB free, and the cluster needs
      {{ cluster.free_disk }} MiB. Make room; `docker system df` shows what fills it.
  when: containers_disk.stdout_lines[-1] | int < cluster.free_disk
  run_once: true

- name: Exchange keys
  ansible.builtin.import_tasks: trust.yml
