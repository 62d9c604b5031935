# The base of modules' resource types, and the language in which they declare their attributes.
class Puppet::Type
  include Puppet::Util
  include Puppet::Util::Errors
  include Puppet::Util::Logging

  METAPARAMETERS = %i[noop schedule audit loglevel alias tag require subscribe before notify stage].freeze
  TYPES = {}

  autoload :File, 'puppet/type/file'

  Feature = Struct.new(:name, :docs, :methods)

  class << self
    include Puppet::Util
    include Puppet::Util::Logging

    attr_reader :name, :properties
    attr_accessor :doc, :self_refresh
    alias desc doc=

    def newtype(name, options = {}, &body)
      name = name.to_s.downcase.to_sym
      type = derive(Puppet::Type, name, name.to_s.capitalize, options)
      type.class_eval(&body) if body
      type.ensurable if type.ensurable? && !type.validproperty?(:ensure)
      TYPES[name] = type
    end

    def type(name)
      name = name.to_s.downcase.to_sym
      require 'puppet/type/file' if name == :file
      attributes, namevars = Trueup::Compile.load_type(name.to_s) unless TYPES.key?(name)
      attributes ? outline(name, attributes, namevars) : TYPES[name]
    end

    def initvars
      @parameters = []
      @properties = []
      @features = {}
      @automatic_relationships = {}
    end

    def to_s
      @name ? "Puppet::Type::#{@name.to_s.capitalize}" : 'Puppet::Type'
    end

    def newparam(name, options = {}, &body)
      parameter = new_attribute(options[:parent] || Puppet::Parameter, name, 'Parameter', options[:attributes])
      parameter.class_eval(&body) if body
      parameter.required_features = options[:required_features] if options[:required_features]
      parameter.isnamevar if options[:namevar]
      define_method("#{name}?") { true if [true, :true].include?(self[name]) } if options[:boolean]
      @parameters << parameter
      parameter
    end

    def newproperty(name, options = {}, &body)
      property = new_attribute(options[:parent] || Puppet::Property, name, '', options.except(:parent))
      property.define_method(:retrieve) { provider.send(options[:retrieve]) } if options[:retrieve]
      property.class_eval(&body) if body
      property.name == :ensure ? @properties.unshift(property) : @properties.push(property)
      property
    end

    def ensurable(&body)
      newproperty(:ensure, parent: Puppet::Property::Ensure, &(body || proc { defaultvalues }))
    end

    def ensurable?
      %i[exists? create destroy].all? { |action| method_defined?(action) }
    end

    def providify
      newparam(:provider) unless paramclass(:provider)
    end

    def validate(&block)
      define_method(:validate, &block)
    end

    def feature(name, docs, options = {})
      @features[name.to_sym] = Feature.new(name.to_sym, docs, options[:methods])
    end

    def features
      @features.keys
    end

    def provider_feature(name)
      @features[name]
    end

    %i[require before subscribe notify].each do |kind|
      define_method("auto#{kind}") { |type, &block| @automatic_relationships[[kind, type]] = block }
      define_method("eachauto#{kind}") do |&visit|
        @automatic_relationships.each { |(declared, type), block| visit.call(type, block) if declared == kind }
      end
    end

    { device: :device, host: :host, all: :both }.each do |word, target|
      define_method("apply_to_#{word}") { @apply_to = target }
    end

    def apply_to
      @apply_to || :host
    end

    def isomorphic?
      @isomorphic.nil? || @isomorphic
    end

    def parameters
      @parameters.map(&:name)
    end

    def validproperties
      @properties.map(&:name)
    end

    def metaparams
      METAPARAMETERS.dup
    end

    def metaparam?(name)
      METAPARAMETERS.include?(name.to_sym)
    end

    def eachmetaparam(&block)
      METAPARAMETERS.each(&block)
    end

    def allattrs
      key_attributes | (parameters & [:provider]) | validproperties | parameters | METAPARAMETERS
    end

    def paramclass(name)
      @parameters.find { |parameter| parameter.name == name }
    end

    def propertybyname(name)
      @properties.find { |property| property.name == name }
    end

    def attrclass(name)
      propertybyname(name) || paramclass(name)
    end

    def attrtype(name)
      return :property if propertybyname(name)
      return :param if paramclass(name)

      :meta if metaparam?(name)
    end

    def validproperty?(name)
      propertybyname(name.to_sym) || false
    end

    def validparameter?(name)
      parameters.include?(name) || METAPARAMETERS.include?(name)
    end

    def validattr?(name)
      name.to_sym == :name || !attrtype(name.to_sym).nil?
    end
    alias valid_parameter? validattr?

    def key_attribute_parameters
      @parameters.select { |parameter| parameter.isnamevar? || parameter.name == :name }
    end

    def key_attributes
      key_attribute_parameters.map(&:name)
    end

    def title_patterns
      raise Puppet::DevError, "#{name} has several namevars, so it needs title_patterns" if key_attributes.size > 1

      key_attributes.map { |key| [/(.*)/m, [[key]]] }
    end

    private

    # A core type is not written in Ruby: it shows here only by the names of its attributes.
    def outline(name, attributes, namevars)
      newtype(name) { attributes.each { |each| newparam(each, namevar: namevars.include?(each)) } }
    end

    def new_attribute(parent, name, prefix, settings)
      name = name.to_s.downcase.to_sym
      siblings = parent <= Puppet::Property && prefix.empty? ? validproperties : parameters
      raise Puppet::DevError, "#{self.name} declares #{name} twice" if siblings.include?(name)

      derive(parent, name, prefix + name.to_s.capitalize, settings || {})
    end

    # Modules reach these classes by constant too, as in Puppet::Type::Archive::ParameterPath.
    def derive(parent, name, constant, settings)
      child = Class.new(parent)
      child.instance_variable_set(:@name, name)
      remove_const(constant) if !autoload?(constant) && constants(false).include?(constant.to_sym)
      const_set(constant, child) if constant.match?(/\A[A-Z]\w*\z/)
      child.initvars
      settings.each { |key, value| child.send("#{key}=", value) if child.respond_to?("#{key}=") }
      child
    end
  end
end
