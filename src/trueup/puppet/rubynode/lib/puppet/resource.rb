# A reference with parameters: what a type is made from, and what `retrieve` gives.
class Puppet::Resource
  include Enumerable
  include Trueup::Partial

  class << self
    def indirection = self

    # The live state of "type/name".
    def find(key)
      type_name, name = key.split('/', 2)
      type = Puppet::Type.type(type_name) or raise Puppet::Error, "there is no resource type #{type_name}"
      found = type.instances.find { |each| each.name == name } || type.new(name: name)
      type.properties.each { |property| found.newattr(property) }
      found.to_resource
    end

    def search(key)
      Puppet::Type.type(key.split('/').first).instances.map(&:to_resource)
    end
  end

  attr_reader :type, :title, :parameters
  attr_accessor :catalog, :file, :line, :tags, :sensitive_parameters

  def initialize(type, title = nil, options = {})
    type, title = type.to_s.match(/\A([^\[]+)\[(.*)\]\z/m)&.captures || [type, nil] if title.nil?
    raise ArgumentError, "#{type} is not a reference such as File[/etc/motd]" if title.nil?

    @type = (type.is_a?(Class) ? type.name : type).to_s.split('::').map(&:capitalize).join('::')
    @title = title
    @parameters = {}
    @tags = []
    @sensitive_parameters = options[:sensitive_parameters] || []
    options[:parameters]&.each { |name, value| self[name] = value }
  end

  def [](name) = @parameters[key_for(name)]
  def include?(name) = @parameters.key?(key_for(name))
  def delete(name) = @parameters.delete(key_for(name))
  def each(&block) = @parameters.each(&block)
  def keys = @parameters.keys
  def name = "#{type}/#{title}"
  def ref = "#{type}[#{title}]"
  def ==(other) = other.is_a?(Puppet::Resource) && ref == other.ref
  def hash = ref.hash
  def resource_type = Puppet::Type.type(type)
  def resolve = (catalog || Trueup::Catalog).resource(ref)
  alias eql? ==
  alias key? include?
  alias has_key? include?
  alias to_s ref
  alias inspect ref

  def []=(name, value)
    @parameters[key_for(name)] = value
  end

  # With the attributes that the title gives.
  def to_hash
    parts = resource_type.parse_title(title) or raise Puppet::Error, "the title fits none of the type's patterns"
    parts.merge(@parameters)
  end

  private

  def key_for(name)
    key = name.to_s.downcase.to_sym
    namevars = key == :name ? Puppet::Type::TYPES[type.downcase.to_sym]&.key_attributes : nil
    namevars&.size == 1 ? namevars.first : key
  end
end
