# An attribute whose state is read from the host and corrected. Each `newproperty` makes a subclass.
class Puppet::Property < Puppet::Parameter
  autoload :Boolean, 'puppet/property/boolean'
  autoload :Ensure, 'puppet/property/ensure'
  autoload :KeyValue, 'puppet/property/keyvalue'
  autoload :List, 'puppet/property/list'
  autoload :OrderedList, 'puppet/property/ordered_list'

  class << self
    attr_accessor :unmanaged
    attr_writer :idempotent

    def idempotent
      @idempotent != false
    end

    def array_matching
      @array_matching || :first
    end

    def array_matching=(mode)
      raise ArgumentError, 'array_matching must be first or all' unless %w[first all].include?(mode.to_s)

      @array_matching = mode.to_sym
    end

    # The block, if there is one, is how the property is brought to this value.
    def newvalue(name, options = {}, &block)
      value = value_collection.newvalue(name, options, &block)
      define_method(value.method, &block) if block && value.method
      value
    end

    def value_name(given)
      value_collection.match?(given)&.name
    end

    def value_option(name, option)
      value_collection.value(name)&.send(option)
    end
  end

  attr_reader :shouldorig

  def match_all?
    self.class.array_matching == :all
  end

  def idempotent?
    self.class.idempotent
  end

  def should
    return if @should.nil?

    match_all? ? @should.map { |value| unmunge(value) } : unmunge(@should.first)
  end

  def should=(given)
    @shouldorig = given.is_a?(Array) ? given : [given]
    @shouldorig.each { |value| validate(value) }
    @should = @shouldorig.map { |value| munge(value) }
  end

  def value
    should
  end

  def value=(given)
    self.should = given
  end

  def unsafe_validate(value)
    super
    needed = Array(self.class.value_option(self.class.value_name(value), :required_features))
    return if needed.empty? || provider.satisfies?(needed)

    raise ArgumentError, "#{value} needs a provider with the features #{needed.join(', ')}"
  end

  def retrieve
    provider.send(name)
  end

  def safe_insync?(current)
    @should.nil? || insync?(current)
  end

  def insync?(current)
    return true if @should.empty?
    return [@should, @should.map(&:to_s)].include?(current) if match_all?

    @should.any? { |desired| property_matches?(current, desired) }
  end

  def property_matches?(current, desired)
    current == desired || current == desired.to_s
  end

  def sync
    set(should)
  end

  def set(value)
    declared = self.class.value_collection.match?(value)
    return send(declared.method) if declared&.method && respond_to?(declared.method)

    declared&.block ? instance_eval(&declared.block) : call_provider(value)
  end

  def call_provider(value)
    fail "the provider cannot set #{name}" unless provider.respond_to?("#{name}=")

    provider.send("#{name}=", value)
  end

  def is_to_s(value)
    self.class.format_value_for_display(value)
  end

  def should_to_s(value)
    self.class.format_value_for_display(value)
  end

  def change_to_s(current, desired)
    return "set to #{should_to_s(desired)}" if current == :absent
    return "unset, was #{is_to_s(current)}" if Array(desired) == [:absent]

    "changed from #{is_to_s(current)} to #{should_to_s(desired)}"
  end
end
