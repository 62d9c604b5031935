require 'trueup/suitability'

# The base of modules' providers. Subclasses reach into @resource and @property_hash, so those names are fixed.
class Puppet::Provider
  autoload :Command, 'puppet/provider/command'
  autoload :Package, 'puppet/provider/package'
  autoload :ParsedFile, 'puppet/provider/parsedfile'

  # What a provider can do both as a class and as an instance.
  module Abilities
    include Puppet::Util
    include Puppet::Util::Logging

    def execute(*arguments) = Puppet::Util::Execution.execute(*arguments)
    def execpipe(*arguments, &block) = Puppet::Util::Execution.execpipe(*arguments, &block)
    def feature?(name) = respond_to?("#{name}?") && !!send("#{name}?")
    def satisfies?(*needed) = needed.flatten.all? { |name| feature?(name) }
  end

  # The language of the block of `has_command`.
  class CommandOptions
    attr_reader :variables, :optional

    def is_optional = @optional = true
    def environment(variables) = @variables = (@variables || {}).merge(variables)
  end

  include Abilities
  include Comparable
  include Puppet::Util::Errors
  extend Abilities
  extend Trueup::Suitability

  class << self
    attr_accessor :name, :resource_type, :doc
    attr_writer :source
    alias desc doc=

    def source = @source || name

    # Modules call this to be able to declare commands in a class of their own, and override it.
    def initvars
      @commands = {}
    end

    def instances
      raise Puppet::DevError, "the provider #{name} cannot list its resources"
    end

    def commands(programs)
      programs.each { |name, program| has_command(name, program) }
    end

    def optional_commands(programs)
      programs.each { |name, program| has_command(name, program) { is_optional } }
    end

    def has_command(name, program, &block)
      options = CommandOptions.new.tap { |each| each.instance_eval(&block) if block }
      confine(exists: program, for_binary: true) unless options.optional
      (@commands ||= {})[name.to_sym] = program
      settings = { failonfail: true, combine: true, custom_environment: options.variables || {} }
      command = Puppet::Provider::Command.new(name, program, Puppet::Util, Puppet::Util::Execution, settings)
      unless singleton_class.method_defined?(name)
        define_singleton_method(name) { |*arguments| command.execute(*arguments) }
      end
      define_method(name) { |*arguments| self.class.send(name, *arguments) } unless method_defined?(name)
    end

    def command(name)
      return which(@commands[name.to_sym]) if @commands&.key?(name.to_sym)
      raise Puppet::DevError, "the provider declares no command #{name}" if self == Puppet::Provider

      superclass.command(name)
    end

    def mk_resource_methods
      (resource_type.validproperties + resource_type.parameters - [:name]).each do |attribute|
        define_method(attribute) { @property_hash[attribute].nil? ? :absent : @property_hash[attribute] }
        define_method("#{attribute}=") { |value| @property_hash[attribute] = value }
      end
    end

    def has_features(*names)
      @declared_features = [*@declared_features, *names.map(&:to_sym)]
    end
    alias has_feature has_features

    def declared_feature?(name) = !!@declared_features&.include?(name)
    def features = resource_type.features.select { |name| feature?(name) }.sort

    # A provider has a feature if it says so, or if it has the methods that the type lists for it.
    def answer_for(features)
      answers = Module.new
      features.each do |feature|
        needed = resource_type.provider_feature(feature).methods
        answers.define_method("#{feature}?") do
          kind = is_a?(Class) ? self : self.class
          kind.declared_feature?(feature) || (!!needed && needed.all? { |each| kind.public_method_defined?(each) })
        end
      end
      include answers
      extend answers
    end

    def supports_parameter?(attribute)
      needed = (attribute.is_a?(Class) ? attribute : resource_type.attrclass(attribute)).required_features
      !needed || satisfies?(needed)
    end
  end

  attr_accessor :resource

  def initialize(source = nil)
    @property_hash = source.is_a?(Hash) ? source : {}
    @resource = source unless source.is_a?(Hash)
  end

  def name = @property_hash[:name] || resource.name
  def command(name) = self.class.command(name)
  def features = self.class.features
  def get(attribute) = @property_hash[attribute.to_sym] || :absent
  def set(values) = values.each { |attribute, value| @property_hash[attribute.to_sym] = value }
  def clear = @resource = nil
  def to_s = "#{@resource}(provider=#{self.class.name})"
  def inspect = to_s
  def <=>(other) = (self.class.name <=> other.class.name if other.is_a?(Puppet::Provider))
end
