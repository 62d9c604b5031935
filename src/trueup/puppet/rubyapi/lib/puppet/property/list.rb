# A set of members, which providers see as one delimited string.
class Puppet::Property::List < Puppet::Property
  def delimiter
    ','
  end

  # The parameter that says whether members not named are removed.
  def membership
    :membership
  end

  def inclusive?
    @resource[membership] == :inclusive
  end

  def should
    @should && dearrayify(inclusive? ? @should : add_should_with_current(@should, retrieve))
  end

  def retrieve
    current = provider&.send(name) || :absent
    current.is_a?(String) ? current.split(delimiter) : current
  end

  def insync?(current)
    !current || prepare_is_for_comparison(current) == should
  end

  def is_to_s(current)
    current == :absent ? super : current.join(delimiter)
  end

  def add_should_with_current(desired, current)
    desired | (current.is_a?(Array) ? current : [])
  end

  def prepare_is_for_comparison(current)
    dearrayify(current == :absent ? [] : current)
  end

  def dearrayify(members)
    members.sort.join(delimiter)
  end
end
