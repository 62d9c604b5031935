class Delegator
  def self.class_for(_target_class, &block) = Class.new(SimpleDelegator, &block)

  def initialize(target) = __setobj__(target)

  def method_missing(name, ...)
    __getobj__.respond_to?(name) ? __getobj__.__send__(name, ...) : super
  end

  def respond_to_missing?(name, _private = false) = __getobj__.respond_to?(name)
  def ==(other) = equal?(other) || __getobj__ == other
  def eql?(other) = equal?(other) || other.eql?(__getobj__)

  # Object has these, so they would never be missing.
  %i[to_s inspect hash <=> === !~ to_json to_yaml to_enum enum_for].each do |name|
    define_method(name) { |*args, &block| __getobj__.__send__(name, *args, &block) }
  end
end

class SimpleDelegator < Delegator
  def __getobj__ = @delegate_sd_obj
  def __setobj__(target) = @delegate_sd_obj = target

  private def initialize_copy(other) = __setobj__(other.__getobj__.dup)
end
