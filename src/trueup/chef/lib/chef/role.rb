class Chef
  # A role or an environment, as a search finds it.
  class Definition
    def initialize(fields) = @fields = Mash.new(fields)
    def to_h = @fields
    def [](key) = @fields[key]
    alias to_hash to_h

    %w[name description default_attributes override_attributes].each { |key| define_method(key) { @fields[key] } }
  end

  class Role < Definition
    def self.load(name) = Sources.load('role', name)
    def run_list = RunList.new(*self['run_list'])
    def env_run_lists = self['env_run_lists'].transform_values { |items| RunList.new(*items) }
    def run_list_for(environment) = env_run_lists[environment] || run_list
    def to_s = "role[#{name}]"
  end

  class Environment < Definition
    def self.load(name) = Sources.load('environment', name)
    def cookbook_versions = self['cookbook_versions']
    def to_s = name
  end
end
