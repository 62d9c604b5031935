package 'nginx'

template '/etc/nginx/nginx.conf' do
  variables workers: 8
  group 'www-data'
  mode '0640'
  notifies :restart, 'service[nginx]'
end

service 'nginx' do
  action [:enable, :start]
end
