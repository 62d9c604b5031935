# One resource of a type. Modules reach into @parameters, @provider and @title, so those names are fixed.
class Puppet::Type
  include Comparable

  attr_accessor :catalog, :file, :line
  attr_reader :provider, :original_parameters, :title, :tags
  attr_writer :noop

  def initialize(source)
    source = self.class.hash2resource(source) unless source.is_a?(Puppet::Resource)
    @title = source.title
    @catalog = source.catalog
    @tags = [self.class.name.to_s, *source.tags]
    @parameters = {}
    @secret_names = source.sensitive_parameters
    @original_parameters = source.to_hash
    take(@original_parameters)
    validate_resource unless source.is_a?(Trueup::Applier::Declaration)
    set_sensitive_parameters(@secret_names.dup)
  end

  # The values as they were given, before any munging.
  def assigned
    @assigned ||= {}
  end

  def [](name)
    @parameters[attribute_name(name)]&.value
  end

  def []=(name, value)
    name = attribute_name(name)
    raise Puppet::Error, "'#{name}' cannot be set to nil" if value.nil?

    attribute = newattr(name)
    return warning("the provider #{provider.class.name} does not support '#{name}', so it is ignored") unless attribute

    assigned[name] = value
    begin
      attribute.value = value
    rescue Puppet::Error, ArgumentError => e
      reason = @secret_names&.include?(name) ? '[redacted]' : e.message
      raise Puppet::ResourceError, "'#{name}' is not valid: #{reason}", e.backtrace
    end
  end

  # Nil if the provider lacks a feature that the attribute needs.
  def newattr(name)
    kind = name.is_a?(Class) ? name : self.class.attrclass(name)
    raise Puppet::Error, "the type #{type} has no attribute '#{name}'" unless kind
    return if provider && !provider.class.supports_parameter?(kind)

    @parameters[kind.name] ||= kind.new(resource: self)
  end

  def set_default(name)
    return if @parameters.key?(name) || !self.class.attrclass(name)&.method_defined?(:default)

    attribute = newattr(name) or return
    value = attribute.default
    value ? attribute.value = value : @parameters.delete(name)
  end

  def delete(name) = @parameters.delete(name.to_sym)
  def parameter(name) = @parameters[name.to_sym]
  def parameters = @parameters.dup
  def parameters_with_value = self.class.allattrs.filter_map { |name| @parameters[name] }
  def eachparameter(&block) = parameters_with_value.each(&block)
  def property(name) = parameter(name).then { |found| found if found.is_a?(Puppet::Property) }
  def properties = self.class.validproperties.filter_map { |name| @parameters[name] }
  def eachproperty(&block) = properties.each(&block)
  def propertydefined?(name) = @parameters.key?(name.to_sym)
  def should(name) = property(name)&.should
  def value(name) = parameter(name)&.value
  def to_hash = @parameters.transform_values(&:value)

  def type = self.class.name
  def name = self[:name]
  def name_var = self.class.key_attributes.size == 1 && self.class.key_attributes.first
  def uniqueness_key = self.class.key_attributes.sort.map { |key| self[key] }
  def ref = "#{type.to_s.capitalize}[#{title}]"
  def to_s = ref
  def inspect = ref
  def path = "/#{ref}"
  def <=>(other) = (ref <=> other.ref if other.is_a?(Puppet::Type))
  def tag(*names) = @tags |= names.flatten.map { |each| each.to_s.downcase }
  def tagged?(*names) = names.any? { |each| tags.include?(each.to_s.downcase) }
  def log(message) = notice(message)

  def noop? = [@noop, value(:noop), Puppet[:noop]].compact.first
  def noop = noop?
  def isomorphic? = self.class.isomorphic?
  def self_refresh? = self.class.self_refresh
  def managed? = properties.any? { |property| property.should && !property.class.unmanaged }
  def deleting? = should(:ensure) == :absent
  def present?(current) = current[:ensure] != :absent
  def purging = @purging = true
  def purging? = !!@purging
  def depthfirst? = false
  def exported? = false
  def virtual? = false
  def pre_run_check; end

  def validate_resource
    validate if respond_to?(:validate)
  end

  def finish
    eachparameter { |each| each.post_compile if each.respond_to?(:post_compile) }
  end

  def provider=(given)
    if given.is_a?(Puppet::Provider)
      @provider = given
      given.resource = self
    else
      kind = self.class.provider(given) or raise ArgumentError, "#{type} has no provider '#{given}'"
      @provider = kind.new(self)
    end
  end

  # Gives the name. A provider that cannot be loaded fails this resource at its turn, not the whole catalog.
  def choose_provider(given)
    return (self.provider = given).class.name if given.is_a?(Puppet::Provider)

    is_elsewhere = !self.class.provider(given) && (built_in? || Trueup::Node.load_provider(type, given))
    self.provider = given unless is_elsewhere
    given.to_sym
  end

  def suitable?
    !self.class.paramclass(:provider) || !!(provider ? provider.class.suitable? : self.class.defaultprovider)
  end

  def retrieve
    Trueup::Node.unsupported("reading a resource of the built-in type #{type}") if built_in? && !provider
    current = Puppet::Resource.new(self.class, title)
    current[:name] = self[:name] unless self[:name] == title
    newattr(:ensure) if self.class.needs_ensure_retrieved && self.class.validproperty?(:ensure)
    currentpropvalues.each { |property, value| current[property.name] = value }
    current
  end

  def currentpropvalues
    is_absent = false
    properties.to_h do |property|
      value = is_absent ? :absent : property.retrieve
      is_absent = true if property.name == :ensure && value == :absent
      [property, value]
    end
  end

  def retrieve_resource
    retrieve.then { |found| found.is_a?(Hash) ? Puppet::Resource.new(self.class, title, parameters: found) : found }
  end

  def to_resource
    retrieve_resource.tap do |found|
      @parameters.each { |name, each| found[name] = each.value unless each.is_a?(Puppet::Property) }
    end
  end

  def flush
    provider.flush if provider.respond_to?(:flush)
  end

  protected

  def set_sensitive_parameters(names)
    @parameters.each do |name, each|
      each.sensitive ||= names.include?(name) || (each.respond_to?(:is_sensitive) && each.is_sensitive)
    end
  end

  private

  def built_in? = self.class.is_a?(Trueup::BuiltInType)

  def attribute_name(name)
    name = name.to_sym
    raise Puppet::Error, "the type #{type} has no attribute '#{name}'" unless self.class.validattr?(name)

    (name == :name && name_var) || name
  end

  # The name comes first, then the provider, on whose features the rest depend, and the defaults last.
  def take(given)
    self[name_var] = given.delete(name_var) if name_var
    given.key?(:provider) ? self[:provider] = given[:provider] : set_default(:provider)
    names = (self.class.allattrs | given.keys) - [:provider]
    names.each { |name| self[name] = given[name] unless given[name].nil? }
    names.each { |name| set_default(name) }
  end
end
