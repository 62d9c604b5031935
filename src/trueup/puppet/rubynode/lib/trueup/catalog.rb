# The catalog that is being applied, as types and providers see it.
module Trueup::Catalog
  extend Trueup::Partial

  class << self
    def resource(type, title = nil)
      reference = Puppet::Resource.new(type.to_s, title)
      adopt(Trueup::Node.find_resource(reference.type, reference.title))
    end

    def resources = Trueup::Node.resources.map { |found| adopt(found) }
    def resource_refs = resources.map(&:ref)
    def resource_keys = resources.map { |each| each.ref.chop.split('[', 2) }
    def name = Trueup::Node.catalog_header['name']
    def version = Trueup::Node.catalog_header['version']
    def classes = Trueup::Node.catalog_header['classes']
    def environment = Puppet[:environment]
    def environment_instance = Puppet.lookup(:current_environment)
    def host_config? = true
    alias vertices resources

    private

    def adopt(found)
      return found unless found.is_a?(Array)

      (@views ||= {})[found] ||= begin
        type, title, tags, is_container = found
        (is_container ? component : Puppet::Type.type(type)).allocate.extend(Trueup::BuiltIn).stand_for(type, title, tags)
      end
    end

    def component
      @component ||= Puppet::Type.newtype(:component, built_in: true) { newparam(:name) }
    end
  end
end

# A view of a resource that is not Ruby's: a file, say, or a class.
module Trueup::BuiltIn
  def stand_for(type, title, tags)
    @reference = Puppet::Resource.new(type, title)
    @title = title
    @tags = tags
    @catalog = Trueup::Catalog
    self
  end

  def ref = @reference.ref
  def [](name) = to_hash[(name.to_sym == :name && name_var) || name.to_sym]
  def parameters = Trueup::Runtime.parameters(to_hash)
  def parameter(name) = parameters[name.to_sym]
  def original_parameters = to_hash
  def provider = Trueup::Node.unsupported("using the provider of #{ref} from Ruby")
  def retrieve = Trueup::Node.unsupported("reading the state of #{ref} from Ruby")
  alias value []
  alias should []

  def []=(name, value)
    Trueup::Node.amend(@reference.type, title, name, value)
    to_hash[name.to_sym] = value
  end

  def to_hash
    @to_hash ||= { (name_var || :name) => title }.merge(given_values)
  end

  private

  def given_values
    Trueup::Node.parameters(@reference.type, title).to_h do |name, value|
      case name
      when 'ensure' then [:ensure, value.to_s.match?(/\A[a-z]+\z/) ? value.to_s.to_sym : value]
      when 'require', 'subscribe', 'before', 'notify'
        [name.to_sym, [value].flatten.map { |each| Puppet::Resource.new(each) }]
      else [name.to_sym, value]
      end
    end
  end
end
