---
- name: Check the cluster as the service user
  become: true
  become_user: "{{ cluster.user }}"
  block:
    - name: Finish or undo a change of size
      ansible.builtin.command:
        argv: "{{ run_program + ['apriori_lab.cluster.node.drain', 'reset'] }}"
      register: health_reset
      changed_when: health_reset.stdout != ""

    - name: Look for workers that missed a deploy
      ansible.builtin.stat:
        path: "{{ outdated_workers }}"
      register: health_outdated

    - name: Deploy the mining library to them
      ansible.builtin.command:
        argv: "{{ lab_step + ['redeploy'] }}"
        stdin: "{{ {'name': cluster.name} | to_json }}"
      changed_when: true
      become: false
      delegate_to: localhost
      when: health_outdated.stat.size > 0

    - name: Wait until the cluster is healthy
      ansible.builtin.command:
        argv: "{{ run_program + ['apriori_lab.cluster.node.health', '10'] }}"
      register: health_report
      changed_when: false
      failed_when: health_report.rc != 0 or (health_report.stdout | from_json).problems != []
      until: health_report.rc != 0 or (health_report.stdout | from_json).settled
      retries: "{{ 15 + cluster.workers | length }}"
      delay: 0

    - name: Remove what dead jobs left
      ansible.builtin.command:
        argv: "{{ run_program + ['apriori_lab.cluster.node.workspace'] }}"
      changed_when: false
