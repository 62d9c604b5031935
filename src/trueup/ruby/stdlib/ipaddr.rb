class IPAddr
  include Comparable

  class Error < ArgumentError; end
  class InvalidAddressError < Error; end
  class AddressFamilyError < Error; end
  class InvalidPrefixError < InvalidAddressError; end

  IN4MASK = (1 << 32) - 1
  IN6MASK = (1 << 128) - 1

  attr_reader :family

  def self.new_ntoh(bytes) = new(ntop(bytes))

  def self.ntop(bytes)
    return bytes.bytes.join('.') if bytes.bytesize == 4
    raise AddressFamilyError, 'unsupported address family' unless bytes.bytesize == 16

    bytes.unpack1('H*').scan(/..../).join(':')
  end

  def initialize(address = '::', family = Socket::AF_UNSPEC)
    return from_number(address, family) unless address.is_a?(String)

    host, prefix = address.split('/', 2)
    host = host.to_s.sub(/\A\[(.*)\]\z/, '\1')
    @zone_id = host.slice!(/%\w+\z/) if host.include?(':')
    @family = host.include?(':') ? Socket::AF_INET6 : Socket::AF_INET
    @addr = ipv4? ? parse_ipv4(host) : parse_ipv6(host)
    raise InvalidAddressError, "invalid address: #{host}" unless @addr
    raise AddressFamilyError, 'address family mismatch' unless [Socket::AF_UNSPEC, @family].include?(family)

    @mask_addr = all_ones
    mask!(prefix) if prefix
  end

  def ipv4? = @family == Socket::AF_INET
  def ipv6? = @family == Socket::AF_INET6
  def to_i = @addr
  def to_string = "#{written(@addr)}#{@zone_id}"
  def netmask = written(@mask_addr)
  def wildcard_mask = written(@mask_addr ^ all_ones)
  def prefix = bits - (@mask_addr ^ all_ones).bit_length
  def cidr = "#{self}/#{prefix}"
  def inspect = "#<#{self.class}: IPv#{ipv4? ? 4 : 6}:#{to_string}/#{netmask}>"
  def hton = [@addr.to_s(16).rjust(bits / 4, '0')].pack('H*')
  def zone_id = ipv6? ? @zone_id : raise(InvalidAddressError, 'not an IPv6 address')

  def to_s
    return to_string if ipv4?

    groups = written(@addr).split(':').map { |group| group.hex.to_s(16) }.join(':')
    zeros = groups.scan(/\b0(?::0)+\b/).max_by(&:size)
    short = zeros ? groups.sub(/:?\b#{zeros}\b:?/, '::') : groups
    short = "::#{'ffff:' if ipv4_mapped?}#{native}" if short.match?(/\A::(ffff:)?\h+:\h+\z/)
    "#{short}#{@zone_id}"
  end

  def prefix=(length)
    raise InvalidPrefixError, 'prefix must be an integer' unless length.is_a?(Integer)

    mask!(length)
  end

  def mask(prefix) = dup.mask!(prefix)
  def &(other) = at(@addr & coerced(other).to_i)
  def |(other) = at(@addr | coerced(other).to_i)
  def >>(count) = at(@addr >> count)
  def <<(count) = at((@addr << count) & all_ones)
  def ~ = at(@addr ^ all_ones)
  def succ = at(@addr + 1)
  def to_range = self.class.new(first_number, @family)..self.class.new(last_number, @family)
  def hash = [@addr, @mask_addr, @zone_id, @family].hash
  def eql?(other) = other.is_a?(IPAddr) && hash == other.hash && self == other

  def ==(other)
    (self <=> other) == 0
  end

  def <=>(other)
    other = coerced(other)
    @addr <=> other.to_i if other.family == @family
  rescue StandardError
    nil
  end

  def include?(other)
    other = coerced(other)
    other.family == @family && first_number <= other.first_number && other.last_number <= last_number
  end

  def loopback? = within?('127.0.0.0/8', '::1')
  def private? = within?('10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7')
  def link_local? = within?('169.254.0.0/16', 'fe80::/10')
  def ipv4_mapped? = ipv6? && @addr >> 32 == 0xffff
  def ipv4_compat? = ipv6? && @addr >> 32 == 0 && @addr > 1
  def native = ipv4_mapped? || ipv4_compat? ? self.class.new(@addr & IN4MASK, Socket::AF_INET) : self

  def ipv4_mapped
    raise InvalidAddressError, "not an IPv4 address: #{@addr}" unless ipv4?

    self.class.new("::ffff:#{self}/#{96 + prefix}")
  end

  def reverse = ipv4? ? "#{to_s.split('.').reverse.join('.')}.in-addr.arpa" : ip6_arpa

  def ip6_arpa
    raise InvalidAddressError, "not an IPv6 address: #{@addr}" unless ipv6?

    "#{written(@addr).delete(':').chars.reverse.join('.')}.ip6.arpa"
  end

  alias === include?

  protected

  def first_number = @addr & @mask_addr
  def last_number = @addr | (@mask_addr ^ all_ones)

  def set(number)
    raise InvalidAddressError, "invalid address: #{number}" unless number.between?(0, all_ones)

    @addr = number
    self
  end

  def mask!(mask)
    @mask_addr = mask.is_a?(String) && !mask.match?(/\A\d+\z/) ? written_mask(mask) : mask_of_length(mask)
    set(first_number)
  end

  private

  def bits = ipv4? ? 32 : 128
  def all_ones = ipv4? ? IN4MASK : IN6MASK
  def at(number) = dup.set(number)

  def coerced(value)
    return value if value.is_a?(IPAddr)

    value.is_a?(String) ? self.class.new(value) : self.class.new(value, @family)
  end

  def within?(*networks)
    address = ipv4_mapped? ? native : self.class.new(@addr, @family)
    networks.any? { |network| IPAddr.new(network).include?(address) }
  end

  def written(number)
    return [24, 16, 8, 0].map { |shift| (number >> shift) & 0xff }.join('.') if ipv4?

    number.to_s(16).rjust(32, '0').scan(/..../).join(':')
  end

  def from_number(number, family)
    raise AddressFamilyError, 'address family must be specified' if family == Socket::AF_UNSPEC
    unless [Socket::AF_INET, Socket::AF_INET6].include?(family)
      raise AddressFamilyError, "unsupported address family: #{family}"
    end

    @family = family
    @mask_addr = all_ones
    set(number.to_i)
  end

  def mask_of_length(length)
    raise InvalidPrefixError, 'leading zeros in prefix' if length.to_s.match?(/\A0\d/)
    raise InvalidPrefixError, 'invalid length' unless length.to_i.between?(0, bits)

    all_ones ^ (all_ones >> length.to_i)
  end

  def written_mask(text)
    mask = IPAddr.new(text)
    raise InvalidPrefixError, 'address family is not same' unless mask.family == @family

    host_bits = mask.to_i ^ all_ones
    (host_bits & (host_bits + 1)).zero? ? mask.to_i : raise(InvalidPrefixError, "invalid mask #{text}")
  end

  def parse_ipv4(text)
    return unless text.match?(/\A\d+\.\d+\.\d+\.\d+\z/)

    octets = text.split('.')
    return if octets.any? { |octet| octet.to_i > 255 }
    if octets.any? { |octet| octet.match?(/\A0./) }
      raise InvalidAddressError, "zero-filled number in IPv4 address is ambiguous: #{text}"
    end

    octets.inject(0) { |number, octet| (number << 8) | octet.to_i }
  end

  def parse_ipv6(text)
    text = text.sub(/(?<=:)\d+(?:\.\d+){3}\z/) do |tail|
      number = parse_ipv4(tail) or return
      format('%x:%x', *number.divmod(1 << 16))
    end
    left, right, *extra = text.split('::', -1).map { |half| half.split(':', -1) }
    groups = left + right.to_a
    return unless extra.empty? && (right ? groups.size < 8 : groups.size == 8) && groups.all?(/\A\h{1,4}\z/)

    (left + ['0'] * (8 - groups.size) + right.to_a).inject(0) { |number, group| (number << 16) | group.hex }
  end
end
