class Puppet::Parameter
  # One value that an attribute accepts: a word with its aliases, or a pattern.
  class Value
    attr_reader :name, :aliases
    attr_accessor :block, :method, :event, :required_features, :invalidate_refreshes

    def initialize(name)
      @name = name.is_a?(Regexp) ? name : word(name)
      @aliases = []
    end

    def regex?
      @name.is_a?(Regexp)
    end

    def alias(other)
      @aliases << word(other)
    end

    def match?(value)
      regex? ? @name.match?(value.to_s) : [@name, *@aliases].include?(word(value))
    end

    private

    def word(value)
      value == '' ? value : value.to_s.to_sym
    end
  end

  # What `newvalues` and `newvalue` declared. With nothing declared, every value is accepted.
  class ValueCollection
    def initialize
      @declared = {}
    end

    def newvalue(name, options = {}, &block)
      value = Value.new(name)
      options.each { |option, setting| value.send("#{option}=", setting) unless option == :call }
      value.block = block
      value.method ||= "set_#{value.name}" if block && !value.regex?
      @declared[value.name] = value
    end

    def newvalues(*names)
      names.each { |name| newvalue(name) }
    end

    def aliasvalue(name, other)
      target = match?(other.to_sym) or raise Puppet::DevError, "#{other} must be declared before its alias"
      target.alias(name)
    end

    def empty?
      @declared.empty?
    end

    def value(name)
      @declared[name]
    end

    def values
      @declared.keys.grep_v(Regexp)
    end

    def regexes
      @declared.keys.grep(Regexp).map(&:inspect)
    end

    # A word wins over a pattern, whichever came first.
    def match?(given)
      matches = @declared.values.select { |value| value.match?(given) }
      matches.find { |value| !value.regex? } || matches.first
    end

    def validate(given)
      return if empty? || match?(given)

      raise ArgumentError, "#{given.inspect} is not one of #{(values + regexes).join(', ')}"
    end

    def munge(given)
      value = match?(given)
      value && !value.regex? ? value.name : given
    end
  end
end
