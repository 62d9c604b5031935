# A fact that is put together from chunks.
class Facter::Core::Aggregate < Facter::Util::Resolution
  Chunk = Struct.new(:needs, :code)

  def initialize(name, fact)
    super
    @chunks = {}
  end

  def chunk(name, options = {}, &code)
    @chunks[name] = Chunk.new(Array(options[:require]), code)
  end

  def aggregate(&code)
    @code = code
  end

  def value
    results = {}
    @chunks.each_key { |name| run(name, results, []) }
    @code ? @code.call(results) : results.values.reduce { |merged, part| merge(merged, part) }
  end

  private

  def run(name, results, waiting)
    raise ArgumentError, "the chunk #{name} requires itself" if waiting.include?(name)

    results.fetch(name) do
      chunk = @chunks.fetch(name)
      results[name] = chunk.code.call(*chunk.needs.map { |other| run(other, results, [*waiting, name]) })
    end
  end

  def merge(left, right)
    return left.nil? ? right : left if left.nil? || right.nil?
    return left + right if left.is_a?(Array) && right.is_a?(Array)
    return left.merge(right) { |_, old, new| merge(old, new) } if left.is_a?(Hash) && right.is_a?(Hash)

    raise ArgumentError, "the chunks #{left.inspect} and #{right.inspect} cannot be merged"
  end
end
