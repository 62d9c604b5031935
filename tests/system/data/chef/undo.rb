# Takes back what host.rb did.
alternatives('greeter') { path '/usr/bin/hello'; action :remove }
package('hello') { action [:unlock, :remove] }
cron('report') { user 'app'; action :delete }
cron_d('nightly.job') { action :delete }
sudo('deploy.ers') { action :delete }
systemd_unit('idle.service') { action [:stop, :disable, :delete] }
service('cron') { action :unmask }
user('app') { manage_home true; force true; action :remove }
user('guest') { action :unlock }
group('deploy') { action :remove }
mount('/mnt/scratch') { action [:disable, :umount] }
sysctl('net.ipv4.ip_local_port_range') { action :remove }
apt_repository('local copy') { action :remove }
hostname('renamed') { fqdn 'renamed.test'; ipaddress '127.0.1.1' }
