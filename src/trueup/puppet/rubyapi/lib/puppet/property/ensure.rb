class Puppet::Property::Ensure < Puppet::Property
  @name = :ensure

  def self.defaultvalues
    newvalue(:present) { actor_for(:create).create }
    newvalue(:absent) { actor_for(:destroy).destroy }
    defaultto { :present if @resource.managed? }
  end

  def default
    :present if @resource.managed?
  end

  def retrieve
    actor_for(:exists?).exists? ? :present : :absent
  end

  def change_to_s(current, desired)
    return 'created' if current.nil? || current == :absent

    desired == :absent ? 'removed' : super
  end

  private

  # A type without providers does the work itself.
  def actor_for(action)
    provider.respond_to?(action) ? provider : @resource
  end
end
