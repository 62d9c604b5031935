# How a type gets, chooses and uses its providers.
class << Puppet::Type
  attr_writer :defaultprovider

  def provider_hash
    @provider_hash ||= {}
  end

  def providers = provider_hash.keys
  def validprovider?(name) = provider(name)&.suitable?
  def suitableprovider = provider_hash.values.select(&:suitable?)
  def unprovide(name) = provider_hash.delete(name.to_sym)

  def provider(name)
    Trueup::Node.load_provider(self.name, name) unless provider_hash.key?(name.to_sym)
    provider_hash[name.to_sym]
  end

  def load_providers
    names = Trueup::Node.provider_names(name)
    providify if names.any? && !respond_to?(:type_definition)
    names.each { |each| provider(each) }
  end

  # Until one is suitable there is none, and the question is asked again.
  def defaultprovider
    @defaultprovider ||= suitableprovider.max_by(&:rank)
  end

  def provide(name, options = {}, &body)
    providify
    child = Class.new(parent_provider(options[:parent]))
    constant = "Provider#{name.to_s.capitalize}"
    remove_const(constant) if constants(false).include?(constant.to_sym)
    const_set(constant, child) if constant.match?(/\A\w+\z/)
    child.name = name.to_sym
    child.initvars
    { resource_type: self }.merge(options.except(:parent)).each { |key, value| child.send("#{key}=", value) }
    child.answer_for(features)
    child.class_eval(&body) if body
    provider_hash[child.name] = child
  end

  def providify
    return if paramclass(:provider)

    newparam(:provider) do
      desc 'Which provider to use, if not the default one.'
      defaultto { resource.class.defaultprovider&.name }
      munge { |given| resource.choose_provider(given.is_a?(Array) ? given.first : given) }
    end
  end

  def instances
    raise Puppet::DevError, "resources of the type #{name} cannot be listed" if provider_hash.empty?

    sources = [defaultprovider, *suitableprovider].compact.uniq(&:source)
    sources.flat_map { |source| instances_of(source) }.uniq(&:title)
  end

  # What follows is for the engine, which names one provider, or none for a type that has none.

  def instances_by(name)
    is_generic = method(:instances).owner == Puppet::Type.singleton_class
    is_generic && !name.empty? ? instances_of(provider(name)) : instances
  end

  def prefetch_for(name, *resources)
    chosen = provider_hash[name.to_sym] or return
    resources.each { |resource| resource.provider ||= chosen.name }
    chosen.prefetch(resources.to_h { |resource| [resource.name, resource] }) if chosen.respond_to?(:prefetch)
  end

  def conclude(name)
    chosen = provider_hash[name.to_sym]
    chosen.post_resource_eval if chosen.respond_to?(:post_resource_eval)
  end

  private

  def instances_of(source)
    source.instances.map do |found|
      resource = new(name: found.name, provider: found, title: found.respond_to?(:title) ? found.title : found.name)
      properties.each { |property| resource.newattr(property) }
      resource
    end
  end

  def parent_provider(parent)
    return parent || Puppet::Provider unless parent.is_a?(Symbol) || parent.is_a?(String)

    provider(parent) || begin
      is_built_in = Trueup::Node.built_in_providers(name).include?(parent.to_s)
      Trueup::Node.unsupported("a provider that inherits from the built-in #{name} provider #{parent}") if is_built_in
      problem = Trueup::Node.load_provider(name, parent)
      raise Puppet::DevError, problem || "#{name} has no provider #{parent} to inherit from"
    end
  end
end
