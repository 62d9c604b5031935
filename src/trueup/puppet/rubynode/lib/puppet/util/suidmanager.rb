module Puppet::Util::SUIDManager
  class << self
    def uid = Process.uid
    def euid = Process.euid
    def gid = Process.gid
    def egid = Process.egid
    def root? = Process.uid.zero?

    # The run itself stays who it is: only the block's commands change user.
    def asuser(user = nil, group = nil, &block)
      root? ? Trueup::Node.as_account(user, group, &block) : yield
    end
  end
end
