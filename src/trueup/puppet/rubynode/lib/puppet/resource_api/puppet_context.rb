# What a provider of the Resource API logs through. The engine reports changes, so news of them is only debug.
class Puppet::ResourceApi::PuppetContext
  attr_reader :type

  def initialize(type)
    @type = type
  end

  %i[debug info notice warning err].each do |level|
    define_method(level) { |*titles, message| Puppet.send(level, [*titles, message].flatten.join(': ')) }
  end

  %i[creating updating deleting failing].each do |action|
    define_method(action) { |titles, message: action.to_s, &work| attempt(titles, message, &work) }
  end

  %i[created updated deleted].each do |action|
    define_method(action) { |titles, message: action.to_s| debug(titles, message) }
  end

  def processing(title, _current, _wanted, message = 'processing', &work) = attempt(title, message, &work)
  def processed(title, _current, _wanted) = debug(title, 'processed')
  def attribute_changed(title, attribute, *, message: nil) = debug(title, message || "#{attribute} changed")
  def failed(titles, message: 'failed') = note_failure("#{Array(titles).join(', ')}: #{message}")
  def failed? = !!@failures&.any?
  def log_exception(error, message: 'failed', trace: false) = err("#{message}: #{error.message}")
  def feature_support?(feature) = type.feature?(feature)
  def device = Trueup::Node.unsupported('managing a remote device')
  alias transport device

  def failing_if_logged
    @failures = []
    yield
    raise Puppet::Error, @failures.join('; ') if failed?
  ensure
    @failures = nil
  end

  private

  def note_failure(message) = @failures ? @failures << message : err(message)

  def attempt(titles, message)
    debug(titles, message)
    yield
  rescue StandardError => e
    note_failure([e.backtrace&.first.to_s[/.*?:\d+/], "#{message} failed", e.message].compact.join(': '))
  end
end
