module Puppet::Util::Checksums
  module_function

  def checksum?(text)
    text.match?(/^\{\w{3,10}\}\S+/)
  end

  def sumtype(checksum)
    checksum[/^\{(\w+)\}/, 1]
  end

  def sumdata(checksum)
    checksum[/^\{\w+\}(.+)/, 1]
  end

  %w[md5 sha1 sha224 sha256 sha384 sha512].each do |name|
    define_method(name) { |content| OpenSSL::Digest.new(name.upcase).hexdigest(content) }
    define_method("#{name}_file") { |path| send(name, File.binread(path)) }
    module_function name, "#{name}_file"
  end
end
