# On a node a type also has providers, and instances.
require 'trueup/type_providers'
require 'trueup/type_instances'

class Puppet::Type
  class Metaparameter < Puppet::Parameter
    def self.named(name)
      (@classes ||= {})[name] ||= Class.new(self) do
        @name = name
        self.metaparam = true
      end
    end

    def unsafe_munge(value)
      case name
      when :require, :subscribe, :before, :notify then [value].flatten.map { |each| reference(each) }
      when :noop then Puppet::Coercion.boolean(value)
      when :loglevel then value.to_sym
      else value
      end
    end

    private

    def reference(value)
      Puppet::Resource.new(value.to_s).tap { |found| found.catalog = resource.catalog }
    end
  end

  class << self
    alias declare_type newtype
    alias find_type type
    alias own_attrclass attrclass

    # Built-in types load a module's provider only when a resource names it.
    def newtype(name, options = {}, &body)
      declare_type(name, options.except(:built_in), &body).tap do |type|
        maker = "new#{type.name}"
        Puppet::Type.define_singleton_method(maker) { |*arguments| type.new(*arguments) } unless respond_to?(maker)
        options[:built_in] || type.name == :file ? type.extend(Trueup::BuiltInType) : type.load_providers
      end
    end

    def type(name)
      require "puppet/type/#{name.downcase}" if %w[package service].include?(name.to_s.downcase)
      find_type(name)
    end

    def attrclass(name)
      own_attrclass(name) || (Metaparameter.named(name) if metaparam?(name))
    end

    def needs_ensure_retrieved = true

    # The attributes that a title gives, or nil if it fits no pattern.
    def parse_title(title)
      return title.dup if title.is_a?(Hash)
      return {} if key_attributes.empty?

      title_patterns.each do |pattern, groups|
        match = pattern.match(title.to_s) or next
        parts = groups.zip(match.captures).to_h { |(key, convert), part| [key, convert ? convert.call(part) : part] }
        return parts.compact
      end
      nil
    end

    def hash2resource(attributes)
      given = attributes.to_h.transform_keys(&:to_sym)
      title = given.delete(:title) || given[:name] || (given[key_attributes.first] if key_attributes.size == 1)
      raise Puppet::Error, "a #{name} needs a title or a name" unless title

      Puppet::Resource.new(self, title, parameters: given.except(:catalog, :sensitive_parameters),
                                        sensitive_parameters: given[:sensitive_parameters])
    end

    private

    def outline(name, attributes, namevars)
      newtype(name, built_in: true) { attributes.each { |each| newparam(each, namevar: namevars.include?(each)) } }
    end
  end
end

# A type that the engine has itself. Ruby code may declare its resources, but not read or change them.
module Trueup::BuiltInType
  def self.extended(type)
    type.define_method(:initialize) do |attributes|
      super(attributes)
      default = Trueup::Node.built_in_default(type.name) if type.paramclass(:provider) && !self[:provider]
      newattr(:provider).value = default if default
    end
  end

  def defaultprovider = nil
  def instances = Trueup::Node.unsupported("listing the resources of the built-in type #{name}")
end
