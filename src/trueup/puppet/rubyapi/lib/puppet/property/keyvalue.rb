# Pairs, given as a hash or as "key=value" strings, which providers see as a hash with symbols for keys.
class Puppet::Property::KeyValue < Puppet::Property
  class << self
    attr_accessor :log_only_changed_or_new_keys
  end

  def separator
    '='
  end

  def delimiter
    ';'
  end

  def membership
    :key_value_membership
  end

  def inclusive?
    @resource[membership] == :inclusive
  end

  def unsafe_validate(value)
    return if value.is_a?(Hash) || (value.is_a?(String) && value.include?(separator))

    raise ArgumentError, "#{name} takes a hash, or strings such as key#{separator}value"
  end

  def unsafe_munge(value)
    value.is_a?(Hash) ? value.to_h { |key, item| [key.to_s.strip.to_sym, item.to_s] } : value
  end

  def should
    @should && process_current_hash(retrieve).merge(hashify_should)
  end

  def hashify_should
    return @should.first if @should.first.is_a?(Hash)

    @should.map { |pair| pair.split(separator) }.to_h { |key, item| [key.strip.to_sym, item] }
  end

  def process_current_hash(current)
    return {} if current == :absent

    inclusive? ? current.transform_values { nil } : current
  end

  def retrieve
    provider&.send(name) || :absent
  end

  def insync?(current)
    !current || current == should
  end

  def hash_to_key_value_s(pairs)
    pairs.map { |pair| pair.join(separator) }.join(delimiter)
  end

  alias is_to_s hash_to_key_value_s
  alias should_to_s hash_to_key_value_s
end
