version: 5
hierarchy:
  - name: One node
    path: '%{trusted.hostname}.yaml'
  - name: Every node
    path: common.yaml
