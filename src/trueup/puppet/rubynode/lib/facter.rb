# On a node, Facter is the run's own facts, and modules add to them.
module Facter
  module Core; end

  module Util
    autoload :Resolution, 'facter/util/resolution'
  end

  Core.autoload :Aggregate, 'facter/core/aggregate'
  Core.autoload :Execution, 'facter/core/execution'

  class Util::Fact
    attr_reader :name

    def initialize(name)
      @name = name.to_s.downcase.to_sym
    end

    def value = Facter.value(name)
    def flush = Trueup::Node.forget_fact(name)

    def add(options = {}, &body)
      define_resolution(options[:name], options, &body)
    end

    def define_resolution(label, options = {}, &body)
      kind = options[:type] == :aggregate ? Core::Aggregate : Util::Resolution
      resolution = kind.new(label, self)
      resolution.set_options(options.except(:name, :type, :fact_type))
      resolution.instance_eval(&body) if body
      Trueup::Node.add_fact(name, resolution, resolution.weight, resolution.limit)
      resolution
    end
  end

  class << self
    def add(name, options = {}, &body)
      Util::Fact.new(name).tap { |fact| fact.add(options, &body) }
    end

    def define_fact(name, _options = {}, &body)
      Util::Fact.new(name).tap { |fact| fact.instance_eval(&body) if body }
    end

    def value(name) = Trueup::Node.fact(name)
    def to_hash = Trueup::Node.facts
    def list = to_hash.keys
    def each(&block) = to_hash.each(&block)

    def fact(name)
      Util::Fact.new(name) if Trueup::Node.fact?(name)
    end
    alias [] fact

    def warnonce(message) = Puppet.warn_once(:facter, message, message)
    def log_exception(error, message = nil) = Puppet.log_exception(error, message)
    def debugging? = false
    alias debugonce debug

    # Each run has facts of its own, which load when they are needed.
    %i[loadfacts flush reset clear].each { |name| define_method(name) { nil } }
  end
end
