- hosts: web1
  gather_facts: false
  tasks:
    - {name: Untagged, debug: msg=x}
    - {name: Always, debug: msg=x, tags: always}
    - {name: Never, debug: msg=x, tags: [never, other]}
    - {name: Never but asked for, debug: msg=x, tags: [never, wanted]}
    - {name: Unwanted, debug: msg=x, tags: "wanted,unwanted"}
    - {import_tasks: tasks/tagged.yml, tags: wanted}
    - {name: Passes no tags on, include_tasks: tasks/tagged.yml, tags: wanted}
    - {name: Applies them, include_tasks: {file: tasks/tagged.yml, apply: {tags: wanted}}, tags: wanted}
    - block:
        - {name: In a block, debug: msg=x}
      tags: wanted
