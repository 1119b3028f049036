---
- name: Write the configuration
  write_files:
    entries: "{{ configuration_programs + configuration_entries }}"
  become: true
