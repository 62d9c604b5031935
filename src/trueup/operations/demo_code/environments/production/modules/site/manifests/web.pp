# A stand-in for a web server: a configuration file, a page, and a reload that refuses unknown settings.
class site::web (Integer[1, 65535] $port, Integer[1] $workers) {
  include site

  file { "${site::root}/etc/web.conf":
    content => template('site/web.conf.erb'),
    mode    => '0640',
    notify  => Exec['reload the web server'],
  }

  file { "${site::root}/index.html":
    source => 'puppet:///modules/site/index.html',
  }

  exec { 'reload the web server':
    command     => '! grep -vE "^(name|port|workers) " etc/web.conf && date >> reloads.log',
    provider    => shell,
    cwd         => $site::root,
    refreshonly => true,
  }
}
