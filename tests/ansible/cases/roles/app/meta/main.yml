dependencies:
  - base
  - {role: base, label: for app}
