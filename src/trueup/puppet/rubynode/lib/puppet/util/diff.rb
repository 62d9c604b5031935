module Puppet::Util::Diff
  module_function

  def diff(old, new)
    Puppet::Util::Execution.execute(['diff', '-u', old, new], failonfail: false, combine: false)
  end
end
