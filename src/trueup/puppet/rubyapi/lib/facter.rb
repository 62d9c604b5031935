module Facter
  Fact = Struct.new(:name, :value)

  class << self
    def value(name)
      Trueup::Compile.own_facts(name.to_s)
    end

    def fact(name)
      found = value(name)
      Fact.new(name.to_s, found) unless found.nil?
    end
    alias [] fact

    def to_hash
      Trueup::Compile.own_facts(nil)
    end

    def version
      value(:facterversion)
    end

    def debug(message)
      Puppet.debug(message)
    end

    def warn(message)
      Puppet.warning(message)
    end
  end
end
