class Chef::Digester
  include Singleton

  def self.checksum_for_file(path) = instance.checksum_for_file(path)
  def self.generate_md5_checksum_for_file(path) = Digest::MD5.file(path).hexdigest
  def checksum_for_file(path) = Digest::SHA256.file(path).hexdigest
  alias generate_checksum checksum_for_file
  def validate_checksum(path, expected) = checksum_for_file(path) == expected
end
