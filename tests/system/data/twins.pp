# Real modules, used as a site would use them. Puppet and trueup must bring a bare host to the same state.

class { 'apt':
  update => { 'frequency' => 'reluctantly' },
}
apt::conf { 'retries':
  content       => 'Acquire::Retries "3";',
  notify_update => false,
}
apt::pin { 'hello':
  packages => 'hello',
  release  => 'stable',
  priority => 600,
}
apt::mark { 'hello':
  setting => 'hold',
  require => Package['hello'],
}
package { ['git', 'hello']: }

class { 'apache':
  default_vhost => false,
  servername    => 'www.example.com',
}
include apache::mod::status
apache::vhost { 'shop.example.com':
  port          => 80,
  docroot       => '/var/www/shop',
  serveraliases => ['store.example.com'],
  headers       => ['set X-Shop "open"'],
  rewrites      => [{ 'rewrite_rule' => ['^/old$ /index.html [L]'] }],
}
apache::vhost { 'blog.example.com':
  port          => 8080,
  docroot       => '/var/www/blog',
  docroot_owner => 'www-data',
}
['shop', 'blog'].each |$site| {
  file { "/var/www/${site}/index.html": content => "${site}\n" }
}

class { 'postgresql::server':
  postgres_password => 'root-of-all',
}
postgresql::server::role { 'reporter':
  password_hash => postgresql::postgresql_password('reporter', Sensitive('only-reads')),
  createdb      => true,
}
postgresql::server::db { 'shop':
  user     => 'clerk',
  password => postgresql::postgresql_password('clerk', 'sells-things'),
}
postgresql::server::config_entry { 'work_mem': value => '8MB' }
postgresql::server::pg_hba_rule { 'reports':
  type        => 'host',
  database    => 'shop',
  user        => 'reporter',
  address     => '10.0.0.0/8',
  auth_method => 'scram-sha-256',
}

class { 'ssh':
  storeconfigs_enabled => false,
  validate_sshd_file   => true,
  server_options       => { 'Port' => [22, 2222], 'X11Forwarding' => 'no' },
  client_options       => { 'Host *.example.com' => { 'User' => 'deploy' } },
}

logrotate::rule { 'shop':
  path         => '/var/log/shop/*.log',
  rotate       => '5',
  rotate_every => 'week',
  missingok    => true,
}

user { 'ticker':
  ensure => present,
  system => true,
  uid    => 901,
  shell  => '/usr/sbin/nologin',
}
systemd::unit_file { 'ticker.service':
  content => "[Service]\nUser=ticker\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n",
  enable  => true,
  active  => true,
  require => User['ticker'],
}
systemd::dropin_file { 'nice.conf':
  unit    => 'cron.service',
  content => "[Service]\nNice=5\n",
}
systemd::tmpfile { 'shop.conf': content => "d /run/shop 0755 root root\n" }

class { 'memcached':
  max_memory => 32,
  listen     => '127.0.0.1',
}

ini_setting { 'currency':
  path    => '/etc/shop.ini',
  section => 'prices',
  setting => 'currency',
  value   => 'EUR',
}
ini_subsetting { 'heap':
  path       => '/etc/shop.ini',
  section    => 'java',
  setting    => 'options',
  subsetting => '-Xmx',
  value      => '512m',
}

exec { 'upstream':
  command     => 'git init -qb main /srv/upstream && cd /srv/upstream && echo 1 >version && git add . && git commit -qm one && git tag v1 && echo 2 >version && git commit -qam two',
  provider    => shell,
  environment => ['AUTHOR', 'COMMITTER'].map |$who| { ["GIT_${who}_NAME=a", "GIT_${who}_EMAIL=a@example.com", "GIT_${who}_DATE=2020-01-01T00:00:00Z"] }.flatten,
  creates     => '/srv/upstream',
  require     => Package['git'],
}
-> vcsrepo {
  default:
    provider => git,
    source   => 'file:///srv/upstream',
  ;
  '/srv/pinned':
    ensure   => present,
    revision => 'v1',
  ;
  '/srv/latest':
    ensure   => latest,
    revision => 'main',
    group    => 'daemon',
    excludes => ['*.log'],
  ;
}

# Other real modules whose work is done by their own Ruby types and providers.

package { ['acl', 'curl']: }

file { ['/srv/more', '/srv/more/unpacked', '/etc/nova', '/etc/keystone']: ensure => directory }
file { ['/etc/sysctl.conf', '/etc/aliases']: ensure => file }
file { ['/srv/more/one', '/srv/more/two']: content => "#!/bin/sh\n", mode => '0755' }

sysctl { 'net.ipv4.ip_forward': val => '1', require => File['/etc/sysctl.conf'] }
sysctl_runtime { 'net.ipv4.tcp_fin_timeout': val => '33' }
mailalias { 'postmaster': recipient => ['root', 'ops@example.com'], require => File['/etc/aliases'] }

['one', 'two'].each |$index, $name| {
  alternative_entry { "/srv/more/${name}":
    ensure   => present,
    altlink  => '/srv/more/chosen',
    altname  => 'chosen',
    priority => 10 + $index,
    before   => Alternatives['chosen'],
  }
}
alternatives { 'chosen': path => '/srv/more/one' }

exec { '/usr/bin/tar -czf /srv/bundle.tar.gz -C /usr/share/common-licenses GPL-2 BSD':
  creates => '/srv/bundle.tar.gz',
}
-> archive { '/srv/more/bundle.tar.gz':
  source       => '/srv/bundle.tar.gz',
  extract      => true,
  extract_path => '/srv/more/unpacked',
  creates      => '/srv/more/unpacked/BSD',
  cleanup      => true,
}

posix_acl { '/srv/more/two':
  action     => set,
  permission => ['user:daemon:r-x'],
  provider   => posixacl,
  require    => Package['acl'],
}

datacat { '/srv/more/members':
  template_body => "<%= @data['members'].sort.join(',') %>\n",
}
['ann', 'bob'].each |$name| {
  datacat_fragment { $name: target => '/srv/more/members', data => { 'members' => [$name] } }
}

file { '/etc/nova/nova.conf': content => "[DEFAULT]\nstray = 1\n", replace => false }
-> nova_config {
  'DEFAULT/debug':       value => true;
  'DEFAULT/unset':       value => '<SERVICE DEFAULT>';
  'database/connection': value => 'mysql://nova:not-for-logs@db/nova', secret => true;
  'pci/alias':           value => ['a', 'b'];
}
keystone_config { 'token/provider': value => 'fernet', require => File['/etc/keystone'] }

loginctl_user { 'daemon': linger => enabled }
