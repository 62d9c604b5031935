# Compiles each manifest of a job with real Puppet, in the site at ARGV[0]. See recorded_sites.py.
require 'json'
require 'puppet'

site = ARGV.fetch(0)
job = JSON.parse($stdin.read)
reply = $stdout.dup
$stdout.reopen($stderr)
Puppet.initialize_settings(['--environmentpath', site, '--hiera_config', "#{site}/global/hiera.yaml"])
$LOAD_PATH.concat(Dir.glob("#{site}/production/modules/*/lib"))

answers = job['manifests'].map do |manifest|
  File.write("#{site}/case.pp", manifest)
  environments = Puppet::Environments::Directories.new(site, [])
  environment = environments.get('production').override_with(manifest: "#{site}/case.pp")
  Puppet.override(environments: environments, current_environment: environment) do
    node = Puppet::Node.new(job['node'], environment: environment)
    node.fact_merge(Puppet::Node::Facts.new(job['node'], JSON.parse(job['facts'].to_json)))
    node.trusted_data = Puppet::Context::TrustedInformation.new('remote', job['node'], {}).to_h
    JSON.parse(Puppet::Parser::Compiler.compile(node).render(:rich_data_json))
  end
rescue StandardError, ScriptError => e
  e.message
end
reply.puts(JSON.generate(answers))
