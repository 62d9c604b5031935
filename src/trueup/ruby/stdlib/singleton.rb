module Singleton
  def self.included(base)
    base.private_class_method :new
    base.define_singleton_method(:instance) { @singleton_instance ||= new }
  end

  def clone = raise(TypeError, "can't clone instance of singleton #{self.class}")
  def dup = raise(TypeError, "can't dup instance of singleton #{self.class}")
end
