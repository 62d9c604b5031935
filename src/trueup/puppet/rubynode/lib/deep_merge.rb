# The gem of this name comes with Puppet, so providers count on it. Both methods change the receiver.
class Hash
  def deep_merge!(source, options = {}) = DeepMerge.merge(self, source, options) { |_, new| new }
  def deep_merge(source, options = {}) = DeepMerge.merge(self, source, options) { |old, _| old }
end

module DeepMerge
  def self.deep_merge!(source, target, options = {}) = target.deep_merge!(source, options)

  # The block chooses between two values that cannot be merged.
  def self.merge(target, source, options, &choose)
    Trueup::Node.unsupported("deep_merge's option #{options.keys.first}") if options.any?
    target.merge!(source || {}) do |_, old, new|
      next old.nil? ? new : old if old.nil? || new.nil?
      next merge(old, new, options, &choose) if old.is_a?(Hash) && new.is_a?(Hash)

      old.is_a?(Array) && new.is_a?(Array) ? old | new : choose.call(old, new)
    end
  end
end
