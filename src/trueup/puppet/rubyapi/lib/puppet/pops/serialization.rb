module Puppet::Pops::Serialization
  module ToDataConverter
    def self.convert(value, _options = {})
      Trueup::Compile.to_data(value)
    end
  end
end
