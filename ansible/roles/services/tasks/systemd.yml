---
# The unit is written just before its restart, so that an interruption is unlikely to part the two.
- name: Write the systemd unit
  write_files:
    entries:
      - path: /etc/systemd/system/{{ unit }}
        text: "{{ lookup('ansible.builtin.template', 'apriori.service.j2') }}"
  register: services_unit

- name: Check the firewall
  ansible.builtin.command:
    argv: ["{{ prefix }}/bin/firewall", check]
  register: services_firewall
  changed_when: false
  when: cluster.firewall and not services_unit.changed

- name: Start supervisord
  ansible.builtin.systemd_service:
    name: "{{ unit }}"
    enabled: true
    daemon_reload: "{{ services_restarts }}"
    state: "{{ 'restarted' if services_restarts else 'started' }}"
  vars:
    services_restarts: "{{ services_unit.changed or services_firewall.stdout | default('') == 'false' }}"
  register: services_start

- name: Wait until the ports are closed to all but the members
  ansible.builtin.command:
    argv: ["{{ prefix }}/bin/firewall", check]
  register: services_closed
  changed_when: false
  failed_when: false
  until: services_closed.stdout == 'true'
  retries: 5
  delay: 0
  when: cluster.firewall and services_start.changed

- name: Refuse to go on with open ports
  ansible.builtin.fail:
    msg: Its firewall did not load, so no daemon has started. `journalctl -u {{ unit }}` there shows why.
  when: services_closed.stdout | default('true') != 'true'

# The daemons have been restarted, so none of them uses an older runtime.
- name: Remove older runtimes
  ansible.builtin.command:
    argv: [find, "{{ prefix }}/runtimes", -mindepth, "1", -maxdepth, "1", "!", -name, "{{ cluster.runtime }}", -print, -exec, rm, -rf, "{}", +]
  register: services_removed
  changed_when: services_removed.stdout != ""
