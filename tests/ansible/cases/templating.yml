- hosts: db1
  gather_facts: false
  vars:
    numbers: [1, 2]
    broken: "{{ nope.x }}"
    partly: {good: "{{ numbers }}", bad: "{{ nope }}", own: "{{ partly.good | length }}"}
    lone: "{{ numbers }}"
    mixed: "[{{ 1 }}, 2]"
    empty: ""
    octal: 0644
    raw: !unsafe "{{ 1 + 1 }}"
    people: [{name: a, keys: [k1, k2]}, {name: b, keys: [k3]}]
    backslash: "{{ 'ab' | regex_replace('(a)(b)', '\\2\\1') }}"
    nothing: "{% if false %}x{% endif %}"
    omitted: {a: "{{ omit }}", b: 1}
    block_text: |
      {{ 'a' }}
    mutated: "{% set _ = numbers.append(3) %}{{ numbers }}"
    secret: !vault |
      $ANSIBLE_VAULT;1.1;AES256
      64353032306336313834373163316662383230316433346134326532616162663831366536316263
      3662666162643034323431626630663166663962653130380a313832653363653038656233353935
      62663664623334393335306132643861646331343839323334613638363462383239633162316264
      3363613664663964660a376137356438663731616235656230386664623336326330343234396531
      6537
  vars_files: [vars/sealed.yml]
  tasks:
    - name: Types and laziness
      debug:
        msg:
          - "{{ [lone, mixed, partly.good, partly.own, octal, raw, backslash, nothing, block_text] }}"
          - "{{ [a.b.c | default('d'), empty | default('d'), empty | default('d', true), broken is defined] }}"
          - "{{ [port, ratio, flags, word, mutated, numbers] }}"
          - "x{{ none }}{{ true }}{{ ['a'] }}{{ omit }}"
          - "{{ nope | lower | default('passed on') }}"
          - "{{ omitted }}"
          - "{{ vars['lone'] }}"
          - "{{ 'a,b'.split(',') + ['{}!'.format(1)] }}"
          - "{{ secret == 'swordfish' and sealed == 'open sesame' }}"
    - name: Filters for text
      debug:
        msg:
          - "{{ ['yes', 'no', 'On', 1, '0', true] | map('bool') }}"
          - "{{ 'a\n\nb' | comment }}"
          - "{{ ['cblock', 'xml', 'c'] | map('extract', {'cblock': 'a' | comment('cblock'), 'xml': 'a' | comment('xml'), 'c': 'a' | comment('c')}) }}"
          - "{{ 'a' | comment('erlang', prefix='X', postfix='Y', prefix_count=2) }}"
          - "{{ 'a' | comment(decoration='; ', prefix='', postfix='') }}"
          - "{{ ['v1.2' | regex_search('\\d+'), 'ab' | regex_search('x'), 'ab' | regex_search('(a)(b)', '\\2')] }}"
          - "{{ ['a1b2' | regex_findall('\\d'), 'a.b' | regex_escape, 'a b' | quote, '/a/b.c' | splitext] }}"
          - "{{ {'b': [1, none], 'a': 'é'} | to_json }}"
          - "{{ {'b': [1], 'a': 1} | to_nice_json }}"
          - "{{ {'a': [1, 2], 'b': {'c': mixed}} | to_yaml }}"
          - "{{ people | to_nice_yaml(indent=2) }}"
          - "{{ ['a: 1' | from_yaml, '[1]' | from_json, 'é' | b64encode, 'w6k=' | b64decode] }}"
          - "{{ ['a' | hash('sha256'), 'a' | checksum, 'a' | md5, 'a' | to_uuid] }}"
          - "{{ ['https://h:1/p?q' | urlsplit('port'), ['/a', 'b'] | path_join, 'a b' | split, '/a/b' | dirname] }}"
          - "{{ [1536 | human_readable, '2K' | human_to_bytes, mixed | type_debug, 'a\nb' | indent(2)] }}"
          - "{{ '%Y' | strftime(0, utc=true) }} {{ ('2020-01-02 00:00:00' | to_datetime).day }}"
    - name: Filters for collections
      debug:
        msg:
          - "{{ {'a': {'x': [1]}} | combine({'a': {'x': [2], 'y': 1}}, recursive=true, list_merge='append') }}"
          - "{{ {'a': 1} | dict2items | items2dict }}"
          - "{{ [[1, [2, none]], 3] | flatten + [[1, [2]]] | flatten(levels=1) }}"
          - "{{ [[1, 2] | union([2, 3]) | sort, [1, 2] | intersect([2]), [1, 2] | difference([2])] }}"
          - "{{ [['a', 'A', 'b'] | unique, [{'a': 1}, {'a': 1}] | unique] }}"
          - "{{ people | selectattr('name', 'equalto', 'a') | map(attribute='name') }}"
          - "{{ people | subelements('keys') | map('last') }}"
          - "{{ [1, 2] | zip('ab') | map('join') + [1] | product([2, 3]) | map('sum') }}"
          - "{{ [true | ternary('y', nope), none | ternary(1, 2, 3), [] | first | default('e')] }}"
          - "{{ [100 | random(seed='a'), [1, 2, 3, 4] | shuffle(seed='a')] }}"
          - "{{ people | rekey_on_member('name') | list }}"
          - "{{ [{'a': 1}, {}] | map(attribute='a') | select('defined') | ansible.builtin.to_json }}"
    - name: Tests
      debug:
        msg:
          - "{{ ['1.10' is version('1.9', '>'), '1.0' is version_compare('1.0', 'ge'), 12 is version(9, 'lt')] }}"
          - "{{ '1.0.0-rc.1' is version('1.0.0', '<', version_type='semver') }}"
          - "{{ ['ab' is match('b'), 'ab' is search('B', ignorecase=true), 'no' is truthy(convert_bool=true)] }}"
          - "{{ [[1] is subset([1, 2]), [1] is contains(1), partly is mapping, mixed is string, '/' is directory] }}"
    - name: Lookups
      debug:
        msg:
          - "{{ lookup('file', 'note.txt') }}"
          - "{{ lookup('template', 'page.j2', template_vars={'extra': 1}) }}"
          - "{{ lookup('first_found', ['absent', 'files/note.txt']) | basename }}"
          - "{{ [lookup('varnames', '^oct'), lookup('vars', 'lone'), lookup('vars', 'nope', default=1)] }}"
          - "{{ [lookup('env', 'TRUEUP_UNSET'), lookup('items', ['a', 'b']), query('items', ['a'])] }}"
          - "{{ [lookup('pipe', 'echo hi'), query('fileglob', '*.txt') | map('basename'), query('sequence', 'start=1 end=5 stride=2')] }}"
          - "{{ lookup('file', 'absent', errors='ignore') }}"
          - "{{ query('inventory_hostnames', 'site:!web2') }}"
    - name: A host answers with a template
      command: printf '%s%s 6 * 7 }}' { {
      register: answer
    - set_fact:
        kept: "before {{ answer.stdout }}"
    - name: Which stays text
      debug:
        msg: "{{ [answer.stdout, kept, lookup('vars', 'kept')] }}"
      loop: "{{ answer.stdout_lines }}"
    - name: A missing variable fails
      debug: msg={{ partly }}
      ignore_errors: true
    - name: No default hides another error
      debug: msg={{ divided | default(1) }}
      vars: {divided: "{{ 1 / 0 }}"}
      ignore_errors: true
    - name: A variable cannot be made of itself
      debug: msg={{ circle }}
      vars: {circle: "{{ circle }}"}
      ignore_errors: true
    - name: Templates cannot reach Python
      debug: msg={{ ''.__class__.__mro__ }}
      ignore_errors: true
    - set_fact: first=yes second="{{ numbers }}" third='a b'
    - name: Values of k=v stay text
      debug: {msg: "{{ [first, second, third] }}"}
