# Installs nginx, configures it and keeps it running.
class nginx (
  Integer[1, 65535] $port = 80,
  Integer[1] $workers = $facts['processors']['count'],
) {
  package { 'nginx':
    ensure => installed,
  }

  file { '/etc/nginx/nginx.conf':
    content      => template('nginx/nginx.conf.erb'),
    owner        => 'root',
    mode         => '0644',
    validate_cmd => '/usr/sbin/nginx -t -c %',
    require      => Package['nginx'],
    notify       => Service['nginx'],
  }

  service { 'nginx':
    ensure => running,
    enable => true,
  }
}
