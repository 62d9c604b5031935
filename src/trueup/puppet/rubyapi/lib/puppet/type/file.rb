# The parts of `file` that modules' types inherit from, as concat_file does for its owner, group and mode.
Puppet::Type.newtype(:file) do
  newproperty(:owner)
  newproperty(:group)
  newproperty(:mode) do
    validate do |value|
      raise Puppet::Error, "a mode must be a string, not #{value.inspect}" unless value.is_a?(String)
    end
  end

  attributes, namevars = Trueup::Compile.load_type('file')
  (attributes - %w[owner group mode]).each { |name| newparam(name, namevar: namevars.include?(name)) }
end
