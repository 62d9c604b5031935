# Each web node's code also yields its line in the load balancer's and the monitoring host's configuration.
# A node that is removed (`trueup nodes remove NAME`) takes its lines with it.

node /^web\d+/ {
  $address = $facts['networking']['ip']

  @@concat_fragment { "backend ${trusted['certname']}":
    target  => '/etc/haproxy/haproxy.cfg',
    content => "  server ${trusted['hostname']} ${address}:80 check\n",
    tag     => 'backend',
  }

  @@file { "/etc/monitoring/hosts.d/${trusted['certname']}.cfg":
    content => "http ${address} 80\n",
    tag     => 'monitored',
  }
}

node /^balancer/ {
  package { 'haproxy': }
  -> concat_file { '/etc/haproxy/haproxy.cfg': }
  ~> service { 'haproxy': ensure => running }

  concat_fragment { 'listener':
    target  => '/etc/haproxy/haproxy.cfg',
    order   => '01',
    content => "listen web\n  bind :80\n",
  }

  Concat_fragment <<| tag == 'backend' |>>
}

node /^monitor/ {
  file { ['/etc/monitoring', '/etc/monitoring/hosts.d']:
    ensure  => directory,
    recurse => true,
    purge   => true,
  }

  File <<| tag == 'monitored' |>>
}
