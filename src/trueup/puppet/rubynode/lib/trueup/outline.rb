# Describes a type and its providers to the engine. A provider's name is empty for a type that has none.
module Trueup::Outline
  class << self
    def of_type(type)
      names = (type.allattrs - type.metaparams)
      {
        doc: type.doc.to_s,
        attributes: names.map { |name| attribute(type, type.attrclass(name)) },
        providers: provider_names(type).map { |name| provider(name, type.provider_hash[name.to_sym]) },
        traits: {
          unique: !!type.isomorphic?,
          refreshable: type.method_defined?(:refresh),
          refreshes_itself: !!type.self_refresh && type.method_defined?(:refresh),
          generates_first: !!type.allocate.depthfirst?
        }
      }
    end

    def rank(type, name)
      type.provider_hash[name.to_sym]&.rank || 0
    end

    def unsuitable(type, name)
      return type.respond_to?(:type_definition) ? Trueup::Node.load_provider(type.name, type.name) : nil if name.empty?

      found = type.provider(name)
      return Trueup::Node.load_provider(type.name, name) || 'its file declares no such provider' unless found

      found.unmet_condition || 'it says so itself' unless found.suitable?
    end

    private

    def provider_names(type)
      return [''] if type.respond_to?(:type_definition)

      broken = Trueup::Node.provider_names(type.name).select { |name| Trueup::Node.load_provider(type.name, name) }
      names = type.providers.map(&:to_s) | broken
      names.empty? ? [''] : names
    end

    def provider(name, found)
      { name: name, doc: found&.doc.to_s, commands: found ? found.required_commands : [] }
    end

    def attribute(type, kind)
      role = kind <= Puppet::Property ? 'property' : 'parameter'
      role = 'namevar' if type.key_attributes.include?(kind.name)
      choices = kind.value_collection.values + kind.value_collection.regexes
      takes = type.respond_to?(:type_definition) ? type.type_definition.attributes.dig(kind.name, :type) : nil
      takes ||= "one of #{choices.join(', ')}" if choices.any?
      { name: kind.name, role: role, doc: kind.doc.to_s, takes: takes }
    end
  end
end
