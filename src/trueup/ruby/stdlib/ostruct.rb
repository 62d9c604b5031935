class OpenStruct
  def initialize(fields = nil)
    @table = {}
    fields&.each_pair { |name, value| self[name] = value }
  end

  def initialize_copy(other) = @table = other.to_h

  def [](name) = @table[name.to_sym]

  def []=(name, value)
    key = name.to_sym
    # A field hides a method of Object, such as `display` or `method`.
    hides = !@table.key?(key) && key != :class && respond_to?(key, true)
    define_singleton_method(key) { @table[key] } if hides
    @table[key] = value
  end

  def method_missing(name, *args)
    return self[name[0...-1]] = args.first if name.end_with?('=') && args.size == 1

    args.empty? ? @table[name] : super
  end

  def respond_to_missing?(name, _private = false) = @table.key?(name.to_s.chomp('=').to_sym)
  def to_h(&block) = block ? @table.to_h(&block) : @table.dup
  def each_pair(&block) = block ? tap { @table.each_pair(&block) } : @table.each_pair
  def dig(name, *keys) = @table.dig(name.to_sym, *keys)
  def delete_field(name) = @table.delete(name.to_sym) { raise NameError, "no field `#{name}' in #{inspect}" }
  def ==(other) = other.is_a?(OpenStruct) && @table == other.to_h
  def hash = @table.hash
  def inspect = "#<#{self.class}#{@table.map { |name, value| " #{name}=#{value.inspect}" }.join(',')}>"

  def freeze
    @table.freeze
    super
  end

  alias eql? ==
  alias to_s inspect
end
