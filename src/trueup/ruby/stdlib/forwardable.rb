module Forwardable
  # The accessor is Ruby source: the name of a method, a variable or a constant.
  def self.forwarder(accessor, name)
    source = accessor.to_s
    proc do |*args, **options, &block|
      target = source.match?(/\A@\w+\z/) ? instance_variable_get(source) : instance_eval(source)
      target.__send__(name, *args, **options, &block)
    end
  end

  def def_instance_delegator(accessor, name, as = name)
    define_method(as, Forwardable.forwarder(accessor, name))
  end

  def def_instance_delegators(accessor, *names) = names.each { |name| def_instance_delegator(accessor, name) }
  def instance_delegate(table) = table.each { |names, accessor| def_instance_delegators(accessor, *names) }

  alias def_delegator def_instance_delegator
  alias def_delegators def_instance_delegators
  alias delegate instance_delegate
end

module SingleForwardable
  def def_single_delegator(accessor, name, as = name)
    define_singleton_method(as, Forwardable.forwarder(accessor, name))
  end

  def def_single_delegators(accessor, *names) = names.each { |name| def_single_delegator(accessor, name) }
  def single_delegate(table) = table.each { |names, accessor| def_single_delegators(accessor, *names) }

  alias def_delegator def_single_delegator
  alias def_delegators def_single_delegators
  alias delegate single_delegate
end
