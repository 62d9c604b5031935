# On a node, a type of the Resource API reads through its provider's `get` and writes through its `set`.
require 'puppet/resource_api/attributes'
require 'puppet/resource_api/puppet_context'

module Puppet::ResourceApi
  autoload :SimpleProvider, 'puppet/resource_api/simple_provider'

  # Stands in for a property where a provider judges for itself and the type has none.
  TRIGGER = :rsapi_custom_insync_trigger

  module TypeMethods
    alias declare_schema declare

    def declare(type_definition)
      include Instance
      declare_schema(type_definition)
      return unless type_definition.feature?('custom_insync') && type_definition.insyncable_attributes.empty?

      declare_attribute(TRIGGER, type: 'String', default: 'in sync')
    end

    def context
      @context ||= PuppetContext.new(type_definition)
    end

    def my_provider
      @my_provider ||= begin
        problem = Trueup::Node.load_provider(name, name) and raise Puppet::DevError, problem
        constant = Puppet::ResourceApi.class_name_from_type_name(name)
        Puppet::Provider.const_get(constant, false).const_get(constant, false).new
      end
    end

    def instances
      states([]).map do |state|
        identity = state.slice(*type_definition.namevars).merge(title: state[:title] || title_in(state))
        new(identity).tap { |each| each.listed_as(state) }
      end
    end

    # One `get` serves every resource until the host changes, unless the provider can look for one.
    def states(titles)
      return my_provider.get(context, titles) || [] if type_definition.feature?('simple_get_filter')

      @states = nil unless @states_version == Trueup::Node.host_version
      @states_version = Trueup::Node.host_version
      @states ||= my_provider.get(context) || []
    end

    def title_in(values)
      namevars = type_definition.namevars
      namevars.size > 1 ? namevars.to_h { |key| [key, values[key]] } : values[namevars.first]
    end

    def canonical(values)
      type_definition.feature?('canonicalize') ? my_provider.canonicalize(context, [values]).first : values
    end

    private

    def declare_attribute(name, options)
      is_property = [nil, :init_only].include?(options[:behaviour])
      send(is_property ? :newproperty : :newparam, name, parent: is_property ? Property : Parameter) do
        @schema = options
        desc options[:desc]
        isnamevar if options[:behaviour] == :namevar
        next unless options.key?(:default) && options[:behaviour] != :read_only

        defaultto { options[:default] == false ? :false : options[:default].dup }
      end
    end
  end

  module Instance
    def initialize(source)
      source = self.class.hash2resource(source) unless source.is_a?(Puppet::Resource)
      @is_declared = source.is_a?(Trueup::Applier::Declaration)
      given = source.to_hash.to_h { |name, value| [name, rewrapped(name, value, source.sensitive_parameters)] }
      source.parameters.replace(self.class.canonical(given).except(:title))
      super(source)
    end

    def type_definition = self.class.type_definition
    def my_provider = self.class.my_provider
    def context = self.class.context
    def name = title
    def rsapi_title = self.class.title_in(self)
    def listed_as(state) = @listed = state

    def validate
      require_values { |options| options[:behaviour] == :parameter } if @is_declared && !Trueup::Catalog.name.empty?
    end

    def generate
      return unless type_definition.feature?('custom_generate')

      my_provider.generate(context, rsapi_title, current_state, rsapi_canonicalized_target_state)
    end

    def rsapi_canonicalized_target_state
      own = @parameters.select { |name, _| type_definition.attributes.key?(name) }
      @target ||= self.class.canonical(own.transform_values(&:rs_value).compact)
    end

    def rsapi_current_state
      @rsapi_current_state ||= current_state
    end

    def retrieve
      @target = @rsapi_current_state = nil
      state = rsapi_current_state.dup
      state[:ensure] = state[:ensure].to_sym if state[:ensure].is_a?(String)
      newattr(:ensure) if type_definition.ensurable?
      require_state if @is_declared && value(:ensure)
      Puppet::Resource.new(self.class, title, parameters: state)
    end

    def flush
      change = { is: rsapi_current_state, should: rsapi_canonicalized_target_state }
      refuse_late_changes(*change.values)
      options = type_definition.feature?('supports_noop') ? { noop: false } : {}
      context.failing_if_logged { my_provider.set(context, { rsapi_title => change }, **options) }
    end

    private

    # What was listed keeps its state: some providers number their titles by position.
    def current_state
      namevars = type_definition.namevars.select { |key| @parameters.key?(key) }
      found = @listed || self.class.states([rsapi_title]).find { |state| namevars.all? { |key| state[key] == self[key] } }
      return found.dup if found

      identity = rsapi_title.is_a?(Hash) ? rsapi_title : { title: rsapi_title }
      type_definition.ensurable? ? identity.merge(ensure: :absent) : identity
    end

    # The engine has unwrapped every Sensitive value.
    def rewrapped(name, value, secret_names)
      data_type = type_definition.attributes.dig(name, :type).to_s
      wants_wrapping = secret_names.include?(name) && data_type.include?('Sensitive')
      wants_wrapping ? Puppet::Pops::Types::PSensitiveType::Sensitive.new(value) : value
    end

    def require_state
      require_values { |options| [nil, :init_only].include?(options[:behaviour]) } unless deleting?
    end

    def require_values
      missing = type_definition.attributes.select do |name, options|
        yield(options) && name != :ensure && value(name).nil? && !self.class.attrclass(name).data_type.instance?(nil)
      end
      raise Puppet::ResourceError, "these attributes need a value: #{missing.keys.join(', ')}" if missing.any?
    end

    def refuse_late_changes(current, wanted)
      return unless [current, wanted].all? { |state| state[:ensure].to_s == 'present' }

      fixed = wanted.keys.select { |key| type_definition.attributes.dig(key, :behaviour) == :init_only }
      name = fixed.find { |key| wanted[key] != current[key] }
      raise Puppet::ResourceError, "'#{name}' can be set only when the resource is created" if name
    end
  end
end
