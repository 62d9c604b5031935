# Uses each resource that needs a real host. tests/system/test_chef.py says what must come of it.
apt_update

package %w(cron sudo)
package 'hello' do
  options '--no-install-recommends'
  response_file 'answers.erb'
  response_file_variables who: 'world'
  action [:install, :lock]
end
apt_preference('hello.x*') { pin 'version 2.*'; pin_priority 700 }

group('deploy') { gid 2300 }
user 'app' do
  uid 2301
  gid 'deploy'
  home '/srv/app/'
  manage_home true
  password '$6$salt$hash'
  inactive 7
end
user('guest') { password '$6$salt$hash'; not_if 'id guest' }
user('guest') { action :lock }
user('absent') { comment 'never'; action :manage }
group('staff') { members %w(app guest); not_if 'getent group staff | grep app' }
group('staff') { append true; excluded_members 'guest'; action :modify }

bash 'as app' do
  user 'app'
  login true
  umask '077'
  code 'cd; echo "$USER $(id -gn)" > who'
  creates '/srv/app/who'
end

systemd_unit 'idle.service' do
  content Service: { ExecStart: '/bin/sleep infinity', Environment: %w(A=1 B=2) },
          Install: { WantedBy: 'multi-user.target' }
  action [:create, :enable, :start]
end
service 'idle' do
  reload_command 'touch /run/reloaded'
  subscribes :reload, 'systemd_unit[idle.service]'
end
service('cron') { action [:stop, :mask, :enable] }

cron 'report' do
  user 'app'
  minute '*/5'
  weekday :monday
  mailto 'root'
  command '/bin/true'
end
cron_d('nightly.job') { predefined_value '@daily'; environment 'A' => 'b c'; command '/bin/true' }
%w(root app).each { |name| cron_access name }

sudo('deploy.ers') { groups 'deploy'; nopasswd true; commands ['/bin/true'] }
user_ulimit('app') { filehandle_soft_limit 1024; filehandle_hard_limit 4096; core_limit 0 }
ssh_known_hosts_entry('db') { key 'AAAA'; key_type 'ed25519'; port 2222 }
sysctl('net.ipv4.ip_local_port_range') { value [20_000, 30_000] }
kernel_module('none') { action :blacklist }
locale('system') { lang 'C.UTF-8' }
timezone 'Europe/Oslo'
alternatives('greeter') { path '/usr/bin/hello'; priority 10; action [:install, :set] }

directory '/mnt/scratch'
mount('/mnt/scratch') { device 'tmpfs'; fstype 'tmpfs'; options 'size=1m'; pass 0; action [:mount, :enable] }

apt_repository('local copy') { uri 'file:/srv/repo/../repo'; distribution './'; trusted true; key 'key' }
