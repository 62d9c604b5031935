# Types that are declared as data. Each becomes an ordinary Puppet::Type that keeps its definition.
module Puppet::ResourceApi
  BEHAVIOURS = %i[namevar parameter read_only init_only].freeze

  # A checked definition, which a provider sees as `context.type`.
  class TypeDefinition
    attr_reader :definition

    def initialize(definition)
      unless definition.is_a?(Hash) && definition[:name] && definition[:attributes].is_a?(Hash)
        raise Puppet::DevError, 'register_type needs a name and a hash of attributes'
      end

      attributes = definition[:attributes].to_h { |name, options| [name, checked(name, options)] }
      @definition = definition.merge(attributes: attributes)
    end

    def name
      definition[:name]
    end

    def attributes
      definition[:attributes]
    end

    def namevars
      attributes.select { |_, options| options[:behaviour] == :namevar }.keys
    end

    def insyncable_attributes
      attributes.reject { |_, options| options[:behaviour] }.keys
    end

    def ensurable?
      attributes.key?(:ensure)
    end

    def feature?(feature)
      Array(definition[:features]).include?(feature)
    end

    def title_patterns
      definition[:title_patterns] || []
    end

    private

    def checked(name, options)
      if [:title, :provider, *Puppet::Type::METAPARAMETERS].include?(name)
        raise Puppet::DevError, "a type cannot have an attribute named #{name}"
      end
      raise Puppet::DevError, "the attribute #{name} needs a type" unless options.is_a?(Hash) && options[:type]

      behaviour = options[:behaviour] || options[:behavior] or return options
      raise Puppet::DevError, "#{behaviour} is not a behaviour" unless BEHAVIOURS.include?(behaviour)

      options.except(:behavior).merge(behaviour: behaviour)
    end
  end

  # What a type made by `register_type` has beyond an ordinary one.
  module TypeMethods
    attr_reader :type_definition

    def declare(type_definition)
      @type_definition = type_definition
      desc(type_definition.definition[:desc] || type_definition.definition[:docs])
      apply_to_device if type_definition.feature?('remote_resource')
      type_definition.attributes.each { |name, options| declare_attribute(name, options) }
      %i[autorequire autobefore autosubscribe autonotify].each do |kind|
        (type_definition.definition[kind] || {}).each { |type, titles| declare_relationship(kind, type, titles) }
      end
    end

    def title_patterns
      return [[/(.*)/m, [[type_definition.namevars.first]]]] if type_definition.title_patterns.empty?

      type_definition.title_patterns.map do |entry|
        pattern = Regexp.new(entry[:pattern])
        [pattern, pattern.names.map { |name| [name.to_sym] }]
      end
    end

    private

    def declare_attribute(name, options)
      is_property = [nil, :init_only].include?(options[:behaviour])
      send(is_property ? :newproperty : :newparam, name) do
        desc options[:desc]
        isnamevar if options[:behaviour] == :namevar
        defaultto { options[:default].dup } if options.key?(:default) && options[:behaviour] != :read_only
      end
    end

    # A title such as '$owner' stands for the value of that attribute.
    def declare_relationship(kind, type, titles)
      send(kind, type.downcase.to_sym) do
        [titles].flatten.flat_map { |title| title.to_s.start_with?('$') ? self[title[1..].to_sym] : title }.compact
      end
    end
  end

  def self.register_type(definition)
    type_definition = TypeDefinition.new(definition)
    namespace = class_name_from_type_name(type_definition.name)
    Puppet::Provider.const_set(namespace, ::Module.new) unless Puppet::Provider.const_defined?(namespace, false)
    Puppet::Type.newtype(type_definition.name) do
      extend TypeMethods
      declare(type_definition)
    end
  end

  def self.class_name_from_type_name(name)
    name.to_s.split('_').map(&:capitalize).join
  end
end
