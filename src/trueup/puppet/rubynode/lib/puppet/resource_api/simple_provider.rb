require 'puppet/resource_api'

# Turns `set` into `create`, `update` and `delete`.
class Puppet::ResourceApi::SimpleProvider
  def set(context, changes)
    raise Puppet::DevError, "a SimpleProvider's type needs 'ensure'" unless context.type.ensurable?

    changes.each do |name, change|
      exists, wanted = change.values_at(:is, :should).map { |state| state ? state[:ensure].to_s : 'absent' }
      if exists == 'present'
        next context.deleting(name) { delete(context, name) } if wanted == 'absent'

        context.updating(name) { update(context, name, change[:should]) }
      elsif wanted == 'present'
        context.creating(name) { create(context, name, change[:should]) }
      end
    end
  end

  %i[create update delete].each do |action|
    define_method(action) { |*| raise Puppet::DevError, "#{self.class} cannot #{action} a resource" }
  end
end
