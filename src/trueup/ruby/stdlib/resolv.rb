# Only the patterns of addresses. Looking a name up is not supported.
class Resolv
  class ResolvError < StandardError; end
  class ResolvTimeout < Timeout::Error; end

  class IPv4
    Regex256 = /25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d/
    Regex = /\A(#{Regex256})\.(#{Regex256})\.(#{Regex256})\.(#{Regex256})\z/
  end

  class IPv6
    groups = '\h{1,4}(?::\h{1,4})*'
    quad = '\d+\.\d+\.\d+\.\d+'
    zone = '%[-0-9A-Za-z._~]+'
    Regex = Regexp.union(
      /\A(?:\h{1,4}:){7}\h{1,4}\z/,
      /\A(?:\h{1,4}:){6}#{quad}\z/,
      /\A(?:#{groups})?::(?:#{groups}|(?:\h{1,4}:)*#{quad})?\z/,
      /\Afe80(?::\h{1,4}){7}#{zone}\z/i,
      /\Afe80(?::#{groups})?::(?:#{groups})?#{zone}\z/i
    )
  end

  AddressRegex = Regexp.union(IPv4::Regex, IPv6::Regex)
end
