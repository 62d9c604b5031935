# The seldom used parts of Puppet and of its scopes, which native methods hand over to.
module Trueup::Runtime
  Source = Struct.new(:name, :type, :module_name)
  Parameter = Struct.new(:name, :value)

  # The store of `cache_param`. It lasts for one compile.
  class Cache
    def initialize
      @stores = {}
    end

    def retrieve(owner)
      @stores[owner.object_id] ||= {}
    end
  end

  # Answers for every loader, since each module sees all the others.
  class Loader
    def load(kind, name)
      return Trueup::Compile.parse_type(name.to_s.split('::').map(&:capitalize).join('::')) if kind == :type

      ->(scope, *arguments, &block) { scope.call_function(name, arguments, &block) } if Trueup::Compile.function?(name)
    end

    def private_environment_loader
      self
    end
    alias public_environment_loader private_environment_loader
  end

  # `Puppet.features`. A feature that nobody has added is absent.
  class Features
    def initialize
      @tests = { posix: -> { true }, root: -> { Process.uid.zero? } }
    end

    def add(name, options = {}, &test)
      @tests[name.to_sym] = -> { (test.nil? || test.call) && Array(options[:libs]).all? { |library| loads?(library) } }
    end

    def method_missing(method, *)
      return super unless method.end_with?('?')

      name = method.to_s.chomp('?').to_sym
      require "puppet/feature/#{name}" unless @tests.key?(name)
      !!@tests[name]&.call
    end

    def respond_to_missing?(method, _private = false)
      @tests.key?(method.to_s.chomp('?').to_sym)
    end

    private

    def loads?(library)
      require library
      true
    rescue LoadError
      false
    end
  end

  RunMode = Struct.new(:name) do
    def server?
      name == :server
    end
    alias_method :master?, :server?

    def agent?
      name == :agent
    end

    def user?
      name == :user
    end
  end

  class << self
    def cache
      @cache ||= Cache.new
    end

    def loader
      @loader ||= Loader.new
    end

    def features
      @features ||= Features.new
    end

    def compiler
      @compiler ||= Puppet::Parser::Compiler.new
    end

    def run_mode
      RunMode.new(Trueup::Compile.top_scope['trusted']['authenticated'] == 'remote' ? :server : :user)
    end

    def runtime
      Hash.new { |_, service| raise NotImplementedError, "trueup does not provide Puppet.runtime[:#{service}]" }
          .merge!(facter: Facter)
    end

    def lookup(name)
      case name
      when :current_environment then compiler.environment
      when :global_scope then Trueup::Compile.top_scope
      when :loaders then loader
      else block_given? ? yield : raise(NotImplementedError, "trueup does not provide Puppet.lookup(:#{name})")
      end
    end

    def source(name, type, module_name)
      Source.new(name, type, module_name)
    end

    def parameters(values)
      values.to_h { |name, value| [name.to_sym, Parameter.new(name.to_sym, value)] }
    end

    def which(program)
      folders = program.start_with?('/') ? ['/'] : ENV.fetch('PATH', '').split(':')
      folders.map { |folder| File.expand_path(program, folder) }.find { |path| File.file?(path) && File.executable?(path) }
    end

    def withenv(variables)
      saved = ENV.to_h
      variables.each { |name, value| ENV[name.to_s] = value }
      yield
    ensure
      ENV.replace(saved)
    end
  end
end
