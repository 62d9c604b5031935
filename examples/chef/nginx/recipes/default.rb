package 'nginx'

service 'nginx' do
  action [:enable, :start]
end

template '/etc/nginx/nginx.conf' do
  mode '0644'
  variables port: node['nginx']['port']
  verify 'nginx -t -c %{path}'
  notifies :restart, 'service[nginx]'
end
