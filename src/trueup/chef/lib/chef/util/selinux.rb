module Chef::Util::Selinux
  def selinux_enabled? = File.exist?('/sys/fs/selinux/enforce')

  def restore_security_context(path, recursive = false)
    Chef::Mixin::ShellOut.shell_out!('restorecon', recursive ? '-R' : nil, path)
  end
end
