class Puppet::Property::OrderedList < Puppet::Property::List
  def add_should_with_current(desired, current)
    current.is_a?(Array) ? desired + (current - desired) : desired
  end

  def dearrayify(members)
    members.join(delimiter)
  end
end
