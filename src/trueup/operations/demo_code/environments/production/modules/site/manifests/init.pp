# What every node has.
class site (String[1] $root = $facts['demo_root']) {
  file { "${root}/etc":
    ensure => directory,
  }

  file { "${root}/etc/motd":
    content => epp('site/motd.epp'),
    mode    => '0644',
  }
}
