# An attribute that says how to manage a resource. Each `newparam` makes a subclass.
class Puppet::Parameter
  include Puppet::Util
  include Puppet::Util::Errors
  include Puppet::Util::Logging

  autoload :Boolean, 'puppet/parameter/boolean'
  autoload :Path, 'puppet/parameter/path'
  require 'puppet/parameter/value_collection'

  class << self
    include Puppet::Util

    attr_reader :name, :required_features
    attr_accessor :metaparam
    attr_writer :doc

    def doc
      @doc || ''
    end

    def desc(text)
      @doc = text
    end

    def initvars; end

    def value_collection
      @value_collection ||= ValueCollection.new
    end

    def newvalues(*names)
      names.each { |name| value_collection.newvalue(name) }
    end

    def aliasvalue(name, other)
      value_collection.aliasvalue(name, other)
    end

    def defaultto(value = nil, &block)
      raise Puppet::DevError, 'defaultto needs a value or a block' if value.nil? && !block

      define_method(:default, &(block || proc { value }))
    end

    def nodefault
      undef_method(:default) if method_defined?(:default)
    end

    def sensitive(value = nil, &block)
      define_method(:is_sensitive, &(block || proc { value }))
    end

    def validate(&block)
      define_method(:unsafe_validate, &block)
    end

    def munge(&block)
      define_method(:unsafe_munge, &block)
    end

    def unmunge(&block)
      define_method(:unsafe_unmunge, &block)
    end

    def isnamevar
      @isnamevar = @required = true
    end

    def isnamevar?
      @isnamevar
    end

    def isrequired
      @required = true
    end

    def required?
      @required
    end

    def required_features=(features)
      @required_features = [features].flatten.map { |feature| feature.to_s.downcase.to_sym }
    end

    def format_value_for_display(value)
      case value
      when Array then "[#{value.map { |item| format_value_for_display(item) }.join(', ')}]"
      when Hash then "{#{value.map { |pair| pair.map { |part| format_value_for_display(part) }.join(' => ') }.join(', ')}}"
      when String, Symbol then "'#{value}'"
      when nil then 'undef'
      else value.to_s
      end
    end
  end

  attr_accessor :resource, :parent, :sensitive

  def initialize(resource:, value: nil, should: nil)
    @resource = resource
    self.value = value if value
    self.should = should if should
  end

  def name
    self.class.name
  end

  def to_s
    name.to_s
  end

  def isnamevar?
    self.class.isnamevar?
  end

  def required?
    self.class.required?
  end

  def metaparam?
    self.class.metaparam
  end

  def provider
    @resource.provider
  end

  def noop
    @resource.noop?
  end

  def file
    @resource.file
  end

  def line
    @resource.line
  end

  def path
    "#{@resource.path}/#{name}"
  end

  def value
    unmunge(@value) unless @value.nil?
  end

  def value=(given)
    validate(given)
    @value = munge(given)
  end

  def validate(value)
    unsafe_validate(value)
  rescue ArgumentError => e
    raise Puppet::Error, e.message
  end

  def munge(value)
    unsafe_munge(value)
  end

  def unmunge(value)
    unsafe_unmunge(value)
  end

  def unsafe_validate(value)
    self.class.value_collection.validate(value)
  end

  def unsafe_munge(value)
    self.class.value_collection.munge(value)
  end

  def unsafe_unmunge(value)
    value
  end

  def format(template, *values)
    template % values.map { |value| @sensitive ? '[redacted]' : value.to_s }
  end
end
