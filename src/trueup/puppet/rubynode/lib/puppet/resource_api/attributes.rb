module Puppet::ResourceApi
  # Checks an attribute's values against its data type.
  module Typed
    module Schema
      attr_reader :schema

      def data_type
        @data_type ||= Trueup::Compile.parse_type(schema[:type].to_s)
      end
    end

    private

    def checked(given)
      raise ArgumentError, 'it can only be read' if self.class.schema[:behaviour] == :read_only

      candidates = readings(given)
      index = candidates.index { |value| self.class.data_type.instance?(value) }
      index ? candidates[index] : raise(ArgumentError, "it must be #{self.class.schema[:type]}, not #{given.inspect}")
    end

    # On the command line, where there is no catalog, every value is text.
    def readings(given)
      return [given == :true] if %i[true false].include?(given)
      return [given] unless given.is_a?(String) && Trueup::Catalog.name.empty?

      flag = { 'true' => true, 'false' => false }[given]
      [given, flag, Integer(given, exception: false), Float(given, exception: false), [given]].compact
    end
  end

  class Parameter < Puppet::Parameter
    include Typed
    extend Typed::Schema

    attr_reader :value
    alias rs_value value

    def value=(given)
      @value = checked(given)
    end
  end

  class Property < Puppet::Property
    include Typed
    extend Typed::Schema

    def rs_value = @should&.first

    # A property whose `should` is false would count as not managed.
    def should
      (name == :ensure && rs_value) || [true, false].include?(rs_value) ? rs_value.to_s.to_sym : rs_value
    end

    def should=(given)
      @shouldorig = given
      @should = [checked(name == :ensure ? given.to_s : given)]
    end

    def insync?(current)
      verdict, message = own_verdict
      define_singleton_method(:change_to_s) { |*| message } unless message.to_s.empty?
      return verdict unless verdict.nil?

      name == :ensure ? rs_value.to_s == current.to_s : name == TRIGGER || super
    end

    # All changes are made at once, by `flush`.
    def sync; end

    private

    def own_verdict
      return unless resource.type_definition.feature?('custom_insync')

      resource.my_provider.insync?(resource.context, resource.rsapi_title, name, resource.rsapi_current_state,
                                   resource.rsapi_canonicalized_target_state)
    end
  end
end
