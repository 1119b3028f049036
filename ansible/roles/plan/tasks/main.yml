---
- name: Read the inventory
  ansible.builtin.set_fact:
    plan_host: "{{ plan_defaults | combine(dict(plan_given | zip(query('ansible.builtin.vars', *plan_given))), plan_names) }}"

- name: Survey a machine
  when: plan_host.cluster_kind == 'machines'
  block:
    # A machine that fails here is reported by the planner, with every other problem.
    - name: Look at the machines
      survey:
        address: "{{ plan_host.node_address or '' }}"
        folders: "{{ [plan_host.cluster_prefix, plan_host.node_data] | flatten }}"
        marker: "{{ folder_marker }}"
        user: "{{ plan_host.cluster_user }}"
      become: false
      register: plan_survey
      failed_when: false
      ignore_unreachable: true
      any_errors_fatal: false

    - name: Note how each is reached
      ansible.builtin.set_fact:
        plan_host: "{{ plan_host | combine({'survey': plan_survey, 'ssh': dict(plan_ssh_options | zip(plan_ssh_values))}) }}"

- name: Check and plan the cluster # noqa: run-once[task]
  ansible.builtin.command:
    argv: "{{ lab_step + ['plan'] }}"
    stdin: "{{ plan_question | to_json }}"
  register: plan_step
  changed_when: false
  become: false
  delegate_to: localhost
  run_once: true

- name: Keep the plan # noqa: run-once[task]
  ansible.builtin.set_fact:
    plan_cluster: "{{ (plan_step.stdout | from_json).cluster }}"
    plan_has_image: "{{ (plan_step.stdout | from_json).has_image }}"
    plan_programs: "{{ (plan_step.stdout | from_json).programs }}"
  run_once: true

- name: Group the hosts by kind
  ansible.builtin.group_by:
    key: "{{ cluster.kind }}"
  changed_when: false
