class Set
  include Enumerable

  def self.[](*items) = new(items)

  def initialize(items = nil, &block)
    @members = {}
    merge(block ? enumerable(items).map(&block) : items) unless items.nil?
  end

  def initialize_copy(other) = @members = other.members.dup

  def freeze
    @members.freeze
    super
  end

  def size = @members.size
  def empty? = @members.empty?
  def include?(item) = @members.key?(item)
  def to_a = @members.keys
  def to_set = self
  def join(separator = nil) = to_a.join(separator)
  def hash = @members.hash
  def inspect = "#<#{self.class}: {#{map(&:inspect).join(', ')}}>"
  def ==(other) = other.is_a?(Set) && size == other.size && subset?(other)

  def each(&block)
    return enum_for(:each) { size } unless block

    @members.each_key(&block)
    self
  end

  def add(item) = changing { @members[item] = true }
  def delete(item) = changing { @members.delete(item) }
  def add?(item) = include?(item) ? nil : add(item)
  def delete?(item) = include?(item) ? delete(item) : nil
  def clear = changing { @members.clear }
  def merge(*lists) = changing { lists.each { |list| enumerable(list).each { @members[_1] = true } } }
  def subtract(list) = changing { enumerable(list).each { |item| @members.delete(item) } }
  def delete_if(&block) = block ? subtract(select(&block)) : enum_for(:delete_if)
  def keep_if(&block) = block ? subtract(reject(&block)) : enum_for(:keep_if)
  def reject!(&block) = block ? (self if size != delete_if(&block).size) : enum_for(:reject!)
  def select!(&block) = block ? (self if size != keep_if(&block).size) : enum_for(:select!)
  def map!(&block) = block ? replace(map(&block)) : enum_for(:map!)

  def replace(list)
    items = enumerable(list).to_a
    clear.merge(items)
  end

  def |(other) = dup.merge(other)
  def -(other) = dup.subtract(other)
  def ^(other) = (Set.new(other) | self) - (self & other)

  def &(other)
    shorter, longer = other.is_a?(Set) && other.size > size ? [self, other] : [enumerable(other), self]
    self.class.new(shorter.select { |item| longer.include?(item) })
  end

  def subset?(other) = (a_set(other).size >= size) && all? { |item| other.include?(item) }
  def superset?(other) = a_set(other).subset?(self)
  def proper_subset?(other) = subset?(other) && size < other.size
  def proper_superset?(other) = superset?(other) && size > other.size
  def intersect?(other) = enumerable(other).any? { |item| include?(item) }
  def disjoint?(other) = !intersect?(other)
  def flatten = self.class.new(flat_map { |item| item.is_a?(Set) ? item.flatten.to_a : [item] })
  def classify(&block) = group_by(&block).transform_values { |items| self.class.new(items) }

  def <=>(other)
    size <=> other.size if other.is_a?(Set) && (subset?(other) || superset?(other))
  end

  alias length size
  alias member? include?
  alias === include?
  alias to_s inspect
  alias eql? ==
  alias << add
  alias filter! select!
  alias collect! map!
  alias + |
  alias union |
  alias difference -
  alias intersection &
  alias <= subset?
  alias >= superset?
  alias < proper_subset?
  alias > proper_superset?

  protected

  attr_reader :members

  private

  def changing
    yield
    self
  end

  def enumerable(value) = value.respond_to?(:each) ? value : raise(ArgumentError, 'value must be enumerable')
  def a_set(value) = value.is_a?(Set) ? value : raise(ArgumentError, 'value must be a set')
end
