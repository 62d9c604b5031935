# One way to find a fact's value, and the conditions under which it applies.
class Facter::Util::Resolution
  class << self
    def exec(command) = Facter::Core::Execution.exec(command)
    def which(program) = Facter::Core::Execution.which(program)
    def with_env(values, &block) = Facter::Core::Execution.with_env(values, &block)
    def absolute_path?(path, platform = nil) = Puppet::Util.absolute_path?(path, platform)
  end

  attr_accessor :name, :timeout
  attr_reader :fact
  attr_writer :value

  def initialize(name, fact)
    @name = name
    @fact = fact
    @conditions = []
  end

  def set_options(options)
    unknown = options.keys - %i[value weight timeout]
    raise ArgumentError, "a fact has no option #{unknown.first}" if unknown.any?

    @value, @weight, @timeout = options.values_at(:value, :weight, :timeout)
  end

  def confine(subject = nil, &test)
    if subject.is_a?(Hash)
      subject.each { |name, allowed| @conditions << -> { among?(Facter.value(name), allowed) } }
    elsif test
      @conditions << -> { passes?(subject, test) }
    end
  end

  def has_weight(weight)
    @weight = weight
    self
  end

  def weight = @weight || @conditions.size
  def limit = (@timeout if @timeout&.positive?)
  def suitable? = @conditions.all?(&:call)
  def on_flush; end

  def setcode(command = nil, &code)
    raise ArgumentError, 'setcode needs a command or a block' unless command || code

    @code = command ? -> { self.class.exec(command).then { |output| output unless output.to_s.empty? } } : code
  end

  def value
    @value.nil? ? @code&.call : @value
  end

  # What the run's facts take: only what JSON can hold.
  def plain_value
    plain(value) if suitable?
  end

  private

  def among?(value, allowed)
    return false if value.nil?

    (allowed.is_a?(Array) ? allowed : [allowed]).any? { |choice| folded(choice) === folded(value) }
  end

  # A test that cannot be made, as on a system that lacks what it looks at, has failed.
  def passes?(name, test)
    return test.call unless name

    value = Facter.value(name)
    !value.nil? && test.call(folded(value))
  rescue StandardError => e
    Facter.debug("a condition of the fact #{fact.name} failed: #{e.message}")
    false
  end

  def folded(value)
    value.is_a?(String) || value.is_a?(Symbol) ? value.to_s.downcase : value
  end

  def plain(value)
    case value
    when nil, true, false, Integer, Float then value
    when String then value.dup.force_encoding('UTF-8').scrub
    when Symbol then value.to_s
    when Time, Date then value.iso8601
    when Array then value.map { |item| plain(item) }
    when Hash then value.to_h { |key, item| [key.to_s, plain(item)] }
    else raise TypeError, "a fact holds text, numbers, booleans, arrays and hashes, not a #{value.class}"
    end
  end
end
