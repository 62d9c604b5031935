class Puppet::Parameter::Path < Puppet::Parameter
  def self.accept_arrays(accept = true)
    @accept_arrays = accept
  end

  def self.arrays?
    @accept_arrays
  end

  def validate_path(paths)
    fail "#{name} takes one path, not a list" if paths.is_a?(Array) && !self.class.arrays?
    fail "#{name} must be an absolute path" unless Array(paths).all? { |path| absolute_path?(path) }

    paths
  end

  def unsafe_validate(paths)
    validate_path(paths)
  end

  def unsafe_munge(paths)
    paths
  end
end
