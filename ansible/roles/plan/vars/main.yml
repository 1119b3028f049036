---
plan_given: "{{ query('ansible.builtin.varnames', '^(' ~ plan_defaults | join('|') ~ ')$') }}"
# The planner looks among these for misspelt variables.
plan_names:
  variable_names: "{{ query('ansible.builtin.varnames', '^(?!ansible_|plan_)') }}"

# The SSH settings, as Ansible resolves them from the inventory, ansible.cfg and the environment.
plan_ssh_options: [host, port, remote_user, private_key_file, ssh_common_args, ssh_extra_args]
plan_ssh_values: "{{ query('ansible.builtin.config', *plan_ssh_options, plugin_type='connection', plugin_name='ssh') }}"

plan_master: "{{ groups.master | default([]) }}"
plan_workers: "{{ groups.workers | default([]) | select('in', ansible_play_hosts_all) }}"
plan_question:
  name: "{{ plan_host.cluster_name }}"
  request: "{{ lab_request | default({'inventory': ansible_inventory_sources[0]}) }}"
  groups:
    master: "{{ dict(plan_master | zip(plan_master | map('extract', hostvars, 'plan_host'))) }}"
    workers: "{{ dict(plan_workers | zip(plan_workers | map('extract', hostvars, 'plan_host'))) }}"
