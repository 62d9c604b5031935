# An interpreter has one thread, so a lock never has to wait.
class Thread
  class << self
    def new(*) = __unsupported__('starting a thread')
    def current = @current ||= allocate
    alias main current
  end

  def [](name) = locals[name.to_sym]
  def key?(name) = locals.key?(name.to_sym)
  def keys = locals.keys

  def []=(name, value)
    value.nil? ? locals.delete(name.to_sym) : locals[name.to_sym] = value
  end

  alias thread_variable_get []
  alias thread_variable_set []=

  private def locals = @locals ||= {}

  class Mutex
    def locked? = @locked == true
    def try_lock = !locked? && (@locked = true)
    def lock = try_lock ? self : raise(ThreadError, 'deadlock; recursive locking')

    def unlock
      raise ThreadError, 'Attempt to unlock a mutex which is not locked' unless locked?

      @locked = false
      self
    end

    def synchronize
      lock
      begin
        yield
      ensure
        unlock
      end
    end

    alias owned? locked?
  end
end

Mutex = Thread::Mutex

module MonitorMixin
  def mon_initialize; end
  def mon_enter; end
  def mon_exit; end
  def mon_try_enter = true
  def mon_synchronize = yield

  alias synchronize mon_synchronize
end

class Monitor
  include MonitorMixin

  alias enter mon_enter
  alias exit mon_exit
  alias try_enter mon_try_enter
end
