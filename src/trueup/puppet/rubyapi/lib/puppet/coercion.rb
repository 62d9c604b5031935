module Puppet::Coercion
  def self.boolean_values
    %w[true false yes no]
  end

  def self.boolean(value)
    word = value.to_s.downcase
    raise "#{value.inspect} is neither true nor false" unless boolean_values.include?(word)

    %w[true yes].include?(word)
  end
end
