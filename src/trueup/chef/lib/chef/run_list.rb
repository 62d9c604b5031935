# What `node.run_list` gives. The list has been expanded by then, so it can only be read.
class Chef::RunList
  include Enumerable

  class RunListItem
    attr_reader :type, :name, :version

    def initialize(text)
      kind, @name, @version = text.to_s.match(/\A(?:(recipe|role)\[)?([^@\]]*)(?:@([^\]]*))?/).captures
      @type = (kind || 'recipe').to_sym
    end

    def role? = type == :role
    def recipe? = type == :recipe
    def to_s = "#{type}[#{[name, version].compact.join('@')}]"
    def ==(other) = to_s == RunListItem.new(other).to_s
    def to_json(*args) = to_s.to_json(*args)
  end

  attr_reader :run_list_items
  alias run_list run_list_items

  def initialize(*items)
    @run_list_items = items.map { |item| RunListItem.new(item) }.freeze
  end

  def each(&block) = run_list_items.each(&block)
  def [](index) = run_list_items[index]
  def empty? = run_list_items.empty?
  def size = run_list_items.size
  def role_names = select(&:role?).map(&:name)
  def recipe_names = select(&:recipe?).map(&:name)
  def to_s = run_list_items.join(', ')
  def to_json(*args) = map(&:to_s).to_json(*args)

  alias length size
  alias roles role_names
  alias recipes recipe_names
end
