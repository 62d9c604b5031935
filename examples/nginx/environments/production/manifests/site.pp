node default {
  include nginx
}
