# Each node of the demo manages only the folder that its `demo_root` fact names.

node /^web\d+\./ {
  include site::web
}

node default {
  include site
}
