class Logger
  LEVELS = %w[DEBUG INFO WARN ERROR FATAL UNKNOWN].freeze
  private_constant :LEVELS

  attr_reader :level
  attr_accessor :progname, :formatter, :datetime_format

  def initialize(device, level: 0, progname: nil, formatter: nil, datetime_format: nil)
    @device = device.nil? || device.respond_to?(:puts) ? device : File.open(device, 'a')
    self.level = level
    @progname = progname
    @formatter = formatter
    @datetime_format = datetime_format
  end

  def level=(level)
    @level = level.is_a?(Integer) ? level : LEVELS.index(level.to_s.upcase)
    raise ArgumentError, "invalid log level: #{level}" unless @level
  end

  LEVELS.each_with_index do |name, severity|
    const_set(name, severity)
    define_method(name.downcase) { |message = nil, &block| add(severity, nil, message, &block) }
    define_method("#{name.downcase}?") { @level <= severity }
  end

  def add(severity, message = nil, program = nil)
    return true if severity < @level

    message, program = block_given? ? [yield, program] : [program, nil] if message.nil?
    label = severity < 5 ? LEVELS[severity] : 'ANY'
    self << (@formatter || method(:line)).call(label, Time.now, program || @progname, message)
    true
  end

  def <<(text) = @device&.write(text)
  def close = @device&.close

  alias log add

  private

  def line(label, time, program, message)
    stamp = time.strftime(@datetime_format || '%Y-%m-%dT%H:%M:%S.%6N')
    text = message.is_a?(String) ? message : message.inspect
    "#{label[0]}, [#{stamp} ##{Process.pid}] #{label.rjust(5)} -- #{program}: #{text}\n"
  end
end
