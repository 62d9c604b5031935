# What the engine asks of one Ruby resource, step by step.
class Trueup::Applier
  RELATIONSHIPS = %i[require subscribe before notify].freeze

  # A resource of the catalog. The engine validates it once its Deferred values are known.
  class Declaration < Puppet::Resource; end

  def self.of(resource)
    resource.instance_variable_get(:@trueup_applier) || resource.instance_variable_set(:@trueup_applier, new(resource))
  end

  def self.instantiate(type_name, title, parameters, sensitive)
    type = Puppet::Type.type(type_name)
    source = Declaration.new(type, title, parameters: parameters, sensitive_parameters: sensitive.map(&:to_sym))
    source.catalog = Trueup::Catalog
    source.tags = Trueup::Node.tags(type_name, title)
    type.new(source)
  end

  def initialize(resource)
    @resource = resource
    resource.catalog ||= Trueup::Catalog
  end

  def summary
    identity = @resource.class.key_attributes.to_h { |name| [name, @resource[name]] }
    [title, identity.merge(provider: @resource.value(:provider)).compact, secret_names]
  end

  def declaration
    given = @resource.assigned.transform_values { |value| value.is_a?(Puppet::Provider) ? value.class.name : value }
    [@resource.type, title, given, @resource.tags, secret_names]
  end

  def validate
    @resource.validate_resource
    nil
  end

  def check
    @resource.pre_run_check
    nil
  end

  def doom
    @resource[:ensure] = :absent
    @resource.purging
  end

  def generate
    @resource.finish
    @resource.respond_to?(:generate) ? [@resource.generate].flatten.compact : []
  end

  def expand
    @resource.respond_to?(:eval_generate) ? [@resource.eval_generate].flatten.compact : []
  end

  # Those of the metaparameters too, since a type may add to them.
  def relations
    RELATIONSHIPS.flat_map do |kind|
      found = Array(@resource.value(kind)).map { |other| [other.type.downcase, other.title, kind] }
      @resource.class.send("eachauto#{kind}") do |type, block|
        next unless Trueup::Node.type?(type.to_s.downcase)

        [@resource.instance_eval(&block)].flatten.each { |other| found << [*named(type, other), kind] if other }
      end
      found
    end
  end

  # `earlier` is this resource as it was prefetched, before its Deferred values made it anew. If they gave it
  # another name or file, what was found then is about something else.
  def moved?(earlier)
    return false if earlier.nil? || earlier.equal?(@resource)

    [earlier, @resource].map { |each| [each.uniqueness_key, each.value(:target)] }.uniq.size > 1
  end

  def take_provider(name, earlier)
    return if name.empty? || @has_provider

    @has_provider = true
    @resource.provider = earlier.provider if earlier&.provider && !earlier.equal?(@resource)
    @resource.provider ||= name
    kind = @resource.provider.class
    kind.prefetch_generated(@resource) if earlier.nil? && kind.respond_to?(:prefetch_generated)
    nil
  end

  def wanted
    @resource.properties.to_h { |property| [property.name, property.should] }
  end

  def read(everything)
    @resource.class.properties.each { |property| @resource.newattr(property) } if everything
    @current = @resource.retrieve_resource
    found = @resource.properties.to_h { |property| [property.name, @current[property.name]] }
    found.reject { |name, value| value == :absent && name != :ensure }
  end

  # A change of `ensure` stands for all the others, and nothing is managed of what does not exist.
  def differences
    existence, others = @resource.properties.partition { |property| property.name == :ensure }
    return [:ensure] if existence.any? { |property| differs?(property) }

    @resource.present?(@current) ? others.select { |property| differs?(property) }.map(&:name) : []
  end

  # Types word their own values and changes mostly to hide a secret, so a report holds no more than their words.
  def shown(name, hidden)
    property = @resource.property(name)
    is_discreet = name != 'ensure' && own?(property, :change_to_s)
    { is_to_s: @current[name], should_to_s: property.should }.map do |method, value|
      next worded(property, method, value) || hidden if own?(property, method)

      is_discreet ? hidden : (value unless value == :absent && name != 'ensure')
    end
  end

  def describe(name)
    property = @resource.property(name)
    return worded(property, :change_to_s, @current[name], property.should) if own?(property, :change_to_s)
    return unless name != 'ensure' && own?(property, :is_to_s) && own?(property, :should_to_s)

    "#{name} changed #{shown(name, '[redacted]').join(' to ')}"
  end

  def sync(name)
    @resource.property(name).sync
    nil
  end

  def flush
    @resource.flush
    nil
  end

  def refresh
    @resource.refresh
    nil
  end

  def absorbs_refresh?(names)
    names.map { |name| @resource.property(name) }.any? do |property|
      property.class.value_collection.match?(property.should)&.invalidate_refreshes
    end
  end

  private

  def title
    @resource.title.is_a?(Hash) ? @resource.title.values.join(':') : @resource.title.to_s
  end

  def secret_names
    @resource.parameters.select { |_, each| each.sensitive }.keys
  end

  def named(type, other)
    other.respond_to?(:ref) ? [other.ref[/\A[^\[]+/].downcase, other.title] : [type.to_s.downcase, other.to_s]
  end

  def differs?(property)
    property.should && !property.safe_insync?(@current[property.name])
  end

  def own?(property, method)
    ![Puppet::Property, Puppet::Property::Ensure].include?(property.method(method).owner)
  end

  # Puppet asks after the change and the engine before it, so the words may not be there to be had.
  def worded(property, method, *values)
    property.send(method, *values)&.to_s
  rescue StandardError
    nil
  end
end
