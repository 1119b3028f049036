---
# Just before its restart, which a run that was interrupted between the two would never make up for.
- name: Write the systemd unit
  write_files:
    entries:
      - path: /etc/systemd/system/{{ unit }}
        text: "{{ lookup('ansible.builtin.template', 'apriori.service.j2') }}"
  register: services_unit

- name: Start supervisord
  ansible.builtin.systemd_service:
    name: "{{ unit }}"
    enabled: true
    daemon_reload: "{{ services_unit.changed }}"
    state: "{{ 'restarted' if services_unit.changed else 'started' }}"

# Every time, since another program may have emptied the table. It is replaced in one step.
- name: Close the cluster's ports to all but its members
  ansible.builtin.command:
    argv: [nft, -f, "{{ prefix }}/firewall.nft"]
  environment:
    PATH: /usr/local/sbin:/usr/sbin:/sbin:/usr/local/bin:/usr/bin:/bin
  changed_when: prefix ~ '/firewall.nft' in machine_written.written
  when: cluster.firewall
