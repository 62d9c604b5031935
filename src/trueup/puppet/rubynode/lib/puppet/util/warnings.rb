module Puppet::Util::Warnings
  module_function

  def warnonce(message) = Puppet.warn_once(:warning, message, message)
  def notice_once(message) = Puppet.notice(message)
  def debug_once(message) = Puppet.debug(message)
end
