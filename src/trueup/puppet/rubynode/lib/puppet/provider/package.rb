# The base of modules' package providers, which add `query`, `install`, `uninstall` and so on.
class Puppet::Provider::Package < Puppet::Provider
  def self.prefetch(packages)
    instances.each { |found| packages[found.name]&.provider = found }
  end

  def properties
    @property_hash = query || {} if @property_hash.empty?
    @property_hash = { ensure: self.class.feature?(:purgeable) ? :purged : :absent } if @property_hash.empty?
    @property_hash.dup
  end

  def flush = @property_hash.clear
  def validate_source(_source) = true

  def join_options(options)
    options&.flat_map { |option| option.is_a?(Hash) ? option.sort.map { |pair| pair.join('=') } : option }
  end
end
