module Chef::Mixin::Checksum
  def checksum(path) = Chef::Digester.checksum_for_file(path)
end
