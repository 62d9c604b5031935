class Puppet::Node
  include Trueup::Partial

  Facts = Struct.new(:name, :values)

  class Environment
    include Trueup::Partial

    Configuration = Struct.new(:path_to_env)

    attr_reader :name, :modulepath, :configuration
    alias full_modulepath modulepath

    def initialize(name, root, modulepath)
      @name = name.to_sym
      @modulepath = modulepath
      @configuration = Configuration.new(root)
    end

    def to_s
      name.to_s
    end

    def module(name)
      Puppet::Module.find(name)
    end

    def modules
      Trueup::Compile.module_paths.map { |name, path| Puppet::Module.new(name, path) }
    end
  end

  attr_reader :name, :environment

  def initialize(name, environment)
    @name = name
    @environment = environment
  end

  def facts
    Facts.new(name, Trueup::Compile.top_scope['facts'])
  end

  def parameters
    Trueup::Compile.top_scope.to_hash
  end

  def trusted_data
    Trueup::Compile.top_scope['trusted']
  end
end
