class Puppet::Parameter::Boolean < Puppet::Parameter
  def self.initvars
    newvalues(*Puppet::Coercion.boolean_values)
  end

  def unsafe_munge(value)
    Puppet::Coercion.boolean(value)
  end
end
