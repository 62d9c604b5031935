# Back ends that read YAML themselves borrow this one method.
class Puppet::Pops::Lookup::HieraConfig
  extend Trueup::Partial

  def self.symkeys_to_string(data)
    return data.map { |item| symkeys_to_string(item) } if data.is_a?(Array)
    return data unless data.is_a?(Hash)

    data.to_h { |key, item| [key.is_a?(Symbol) ? key.name : key, symkeys_to_string(item)] }
  end
end
