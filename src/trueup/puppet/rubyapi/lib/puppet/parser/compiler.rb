# A view of the compile for Ruby code. It can read the catalog; only Puppet's functions add to it.
class Puppet::Parser::Compiler
  include Trueup::Partial

  class Catalog
    include Trueup::Partial

    def name
      Trueup::Compile.node_name
    end

    def environment
      Trueup::Runtime.compiler.environment.to_s
    end

    def resources
      Trueup::Compile.resources
    end
    alias vertices resources

    def resource(type, title = nil)
      Trueup::Compile.top_scope.findresource(type, title)
    end

    def classes
      Trueup::Compile.classes
    end

    def tags
      Trueup::Compile.tags
    end

    def tagged?(*wanted)
      wanted.any? { |tag| tags.include?(tag.to_s.downcase) }
    end
  end

  attr_reader :catalog, :environment

  def initialize
    @catalog = Catalog.new
    @environment = Puppet::Node::Environment.new(*Trueup::Compile.environment)
  end

  def node
    @node ||= Puppet::Node.new(Trueup::Compile.node_name, environment)
  end

  def topscope
    Trueup::Compile.top_scope
  end

  def loaders
    Trueup::Runtime.loader
  end

  def resources
    catalog.resources
  end

  def classlist
    catalog.classes
  end

  def findresource(type, title = nil)
    catalog.resource(type, title)
  end
end
