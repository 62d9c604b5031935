$workers = 8

package { 'nginx': ensure => installed }
-> file { '/etc/nginx/nginx.conf':
  content => template('/code/cookbook/templates/nginx.conf.erb'),
  group   => 'www-data',
  mode    => '0640',
}
~> service { 'nginx': ensure => running, enable => true }
