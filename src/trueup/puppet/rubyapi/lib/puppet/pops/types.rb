# The tools of Puppet's type system. Each of these classes answers both itself and through an instance.
module Puppet::Pops::Types
  class Tool
    include Trueup::Partial

    def self.singleton
      new
    end

    def self.method_missing(name, *arguments, &block)
      new.send(name, *arguments, &block)
    end

    def self.respond_to_missing?(name, _private = false)
      method_defined?(name)
    end
  end

  class TypeParser < Tool
    def parse(text, _context = nil)
      Trueup::Compile.parse_type(text)
    end
  end

  class TypeCalculator < Tool
    def instance?(type, value)
      type.instance?(value)
    end

    def assignable?(type, other)
      type.assignable?(other)
    end

    def infer(value)
      Trueup::Compile.infer(value, false)
    end

    def infer_set(value)
      Trueup::Compile.infer(value, true)
    end

    def generalize(type)
      type.generalize
    end

    def string(type)
      type.to_s
    end
  end

  class TypeMismatchDescriber < Tool
    def describe_mismatch(subject, expected, actual)
      "#{subject} expects #{expected}, got #{actual}"
    end
  end

  class TypeAsserter < Tool
    def assert_instance_of(subject, type, value, nil_ok = false)
      return value if (nil_ok && value.nil?) || type.instance?(value)

      subject = subject[0] % subject[1..] if subject.is_a?(Array)
      raise TypeAssertionError, "#{subject || yield} expects #{type}, got #{TypeCalculator.infer(value).generalize}"
    end
  end

  class StringConverter < Tool
    def convert(value, formats = :default)
      Trueup::Compile.top_scope.call_function('new', [TypeParser.parse('String'), value, formats])
    end
  end

  module TypeFactory
    %w[Any Boolean Data Float Integer Numeric Scalar String Undef].each do |name|
      define_singleton_method(name.downcase) { TypeParser.parse(name) }
    end
    { array_of: 'Array', hash_kv: 'Hash', optional: 'Optional', variant: 'Variant' }.each do |method, name|
      define_singleton_method(method) { |*types| TypeParser.parse("#{name}[#{types.join(', ')}]") }
    end
  end

  # Anything that Puppet's `each` can go through.
  class Iterable
    include Enumerable

    def self.asserted_iterable(_function, value, _infer_elements = false)
      on(value) or raise ArgumentError, "#{value.class} cannot be iterated over"
    end

    def self.on(value)
      return unless TypeParser.parse('Iterable').instance?(value)

      new(Trueup::Compile.top_scope.call_function('map', [value]) { |item| item }, value.is_a?(Hash))
    end

    def initialize(items, hash_style)
      @items = items
      @hash_style = hash_style
      @position = 0
    end

    def hash_style?
      @hash_style
    end

    def each(&block)
      @items.each(&block)
    end

    def size
      @items.size
    end

    def next
      raise StopIteration, 'there are no more items' if @position == size

      @items[(@position += 1) - 1]
    end
  end
end
