---
# run_once would skip this if the first host had the runtime already. The step takes a lock instead.
- name: Fetch Java, Python, Hadoop and Spark
  ansible.builtin.command:
    argv: "{{ lab_step + ['fetch'] }}"
    stdin: "{{ {'architecture': cluster.architecture} | to_json }}"
  register: runtime_archive
  changed_when: false
  become: false
  delegate_to: localhost

- name: Install as root
  become: true
  block:
    - name: Make the runtime's folder
      write_files:
        entries:
          - path: ["{{ prefix }}", "{{ prefix }}/runtimes", "{{ runtime_folder }}"]

    - name: Copy the runtime
      ansible.builtin.unarchive:
        src: "{{ runtime_archive.stdout | from_json }}"
        dest: "{{ runtime_folder }}"

    # The service user cannot write here, so every task would otherwise compile Python's sources again.
    - name: Compile Python's bytecode
      ansible.builtin.command:
        argv: ["{{ runtime_folder }}/bin/python", -m, compileall, -qq, -j0, "{{ runtime_folder }}/lib"]
      changed_when: true

    - name: Prepare Java's shared classes
      ansible.builtin.command:
        argv: ["{{ runtime_folder }}/bin/java", "-XX:-UsePerfData", "-Xshare:dump"]
      changed_when: true

    - name: Mark the runtime as complete
      write_files:
        entries:
          - { path: "{{ runtime_folder }}/complete", text: "" }
