module URI
  class Error < StandardError; end
  class InvalidURIError < Error; end
  class InvalidComponentError < Error; end
  class BadURIError < Error; end

  UNSAFE = %r{[^\-_.!~*'()a-zA-Z\d;/?:@&=+$,\[\]]}

  # The grammar of RFC 3986.
  module Grammar
    PLAIN = %q{(?:%\h\h|[\w\-.~!$&'()*+,;=])}
    PATH = "(?:#{PLAIN}|[:@/])*+"
    SCHEME = '[a-zA-Z][a-zA-Z0-9+\-.]*'
    HOST = "\\[[\\h:.]+\\]|#{PLAIN}*+"
    AUTHORITY = "(?:((?:#{PLAIN}|:)*+)@)?(#{HOST})(?::(\\d*))?"
    REFERENCE = %r{\A(?:(#{SCHEME}):|(?![^/?\#]*:))(?://#{AUTHORITY}(?=[/?\#]|\z)|(?!//))(#{PATH})
                   (?:\?([^\#]*))?(?:\#((?:#{PLAIN}|[:@/?])*+))?\z}x
  end
  private_constant :Grammar

  class RFC2396_Parser
    def parse(text) = URI.parse(text)
    def split(text) = URI.split(text)
    def join(*parts) = URI.join(*parts)

    def extract(text, schemes = nil, &block)
      found = text.to_enum(:scan, make_regexp(schemes)).map { $& }
      block ? found.each(&block).then { nil } : found
    end

    def escape(text, unsafe = UNSAFE)
      unsafe = /[#{Regexp.escape(unsafe)}]/ unless unsafe.is_a?(Regexp)
      text.gsub(unsafe) { |found| found.bytes.map { |byte| format('%%%02X', byte) }.join }
    end

    def unescape(text) = CGI.unescapeURIComponent(text)

    # Its groups are the scheme, opaque part, userinfo, host, port, registry, path, query and fragment.
    def make_regexp(schemes = nil)
      plain = Grammar::PLAIN
      any = "(?:#{plain}|[/?:@\\[\\]])"
      host = '(?:[a-zA-Z0-9\-.]|%\h\h)+|\[[\h:.]+\]'
      authority = "(?:(?:((?:#{plain}|:)*)@)?(#{host})(?::(\\d*))?)?|((?:#{plain}|[:@])+)"
      hierarchy = "(?://(?:#{authority})|(?!//))(/(?:#{plain}|[:@/])*)?(?:\\?(#{any}*))?"
      wanted = schemes && "(?=#{Regexp.union(*schemes)}:)"
      Regexp.new("#{wanted}(#{Grammar::SCHEME}):(?:((?:#{plain}|[?:@])#{any}*)|#{hierarchy})(?:#(#{any}*))?")
    end

    def regexp = { ABS_URI: /\A\s*#{make_regexp}\s*\z/, UNSAFE: UNSAFE, ESCAPED: /%\h\h/ }
  end

  Parser = RFC2396_Parser
  DEFAULT_PARSER = RFC2396_PARSER = Parser.new

  class Generic
    include URI

    DEFAULT_PORT = nil
    COMPONENT = %i[scheme userinfo host port registry path opaque query fragment].freeze

    attr_reader :scheme, :host, :port, :query, :path, :user, :password
    attr_accessor :opaque, :fragment

    def self.default_port = self::DEFAULT_PORT

    def self.build(parts)
      parts = self::COMPONENT.last(parts.size).zip(parts).to_h if parts.is_a?(Array)
      scheme = self == Generic ? parts[:scheme] : name.split('::').last.downcase
      new(scheme, *parts.values_at(*Generic::COMPONENT.drop(1))).tap do |uri|
        uri.hostname = parts[:host]
        uri.path = parts[:path] || ''
      end
    end

    def initialize(scheme, userinfo, host, port, _registry, path, opaque, query, fragment, *)
      @scheme = scheme&.downcase
      @host = host
      @path = path
      @opaque = opaque
      @fragment = fragment
      self.userinfo = userinfo
      self.port = port.to_s.empty? ? default_port : port
      self.query = query
    end

    def default_port = self.class.default_port
    def userinfo = @user && [@user, @password].compact.join(':')
    def hostname = @host&.sub(/\A\[(.*)\]\z/, '\1')
    def absolute? = !@scheme.nil?
    def relative? = @scheme.nil?
    def hierarchical? = !@path.nil?
    def select(*names) = names.map { |name| public_send(name) }
    def inspect = "#<#{self.class} #{self}>"
    def ==(other) = other.class == self.class && normalize.to_s == other.normalize.to_s
    def hash = normalize.to_s.hash

    def scheme=(value)
      @scheme = checked(value, Grammar::SCHEME, 'scheme')&.downcase
    end

    def userinfo=(value)
      @user, @password = value.is_a?(String) ? value.split(':', 2) : value
    end

    def user=(value)
      @user = checked(value, "#{Grammar::PLAIN}*", 'user')
    end

    def password=(value)
      raise InvalidURIError, 'password component depends user component' if value && !@user
      # The message must not show it.
      raise InvalidComponentError, 'bad password component' if value && value !~ /\A(?:#{Grammar::PLAIN}|:)*\z/

      @password = value
    end

    def host=(value)
      @host = checked(value, Grammar::HOST, 'host')
    end

    def hostname=(value)
      self.host = value&.match?(/\A[^\[]*:/) ? "[#{value}]" : value
    end

    def port=(value)
      @port = value.to_s.empty? ? nil : checked(value.to_s, '\d+', 'port').to_i
    end

    def path=(value)
      @path = checked(value, @scheme ? "(?:/#{Grammar::PATH})?" : Grammar::PATH, 'absolute path')
    end

    def query=(value)
      @query = value && DEFAULT_PARSER.escape(value.delete("\t\r\n"), /[^!$%&(-;=?-_a-~]/)
    end

    def normalize
      dup.tap do |uri|
        uri.path = '/' if @path&.empty?
        uri.host = @host&.downcase
      end
    end

    def to_s
      port = ":#{@port}" if @port && @port != default_port
      has_authority = @host || %w[file postgres].include?(@scheme)
      authority = "//#{"#{userinfo}@" if @user}#{@host}#{port}" if has_authority
      rest = @opaque || "#{authority}#{@path}#{"?#{@query}" if @query}"
      "#{"#{@scheme}:" if @scheme}#{rest}#{"##{@fragment}" if @fragment}"
    end

    def merge(other)
      other = URI(other)
      return other if other.absolute?
      raise BadURIError, 'both URI are relative' if relative?
      return URI("#{@scheme}:#{other}") if other.host

      dup.tap do |uri|
        uri.path = merged_path(other.path) unless other.path.empty?
        uri.query = other.query unless other.path.empty? && other.query.nil?
        uri.fragment = other.fragment if other.fragment || !other.to_s.empty?
      end
    end

    alias to_str to_s
    alias + merge
    alias eql? ==
    alias absolute absolute?

    private

    def checked(value, pattern, name)
      return value if value.nil? || value.match?(/\A(?:#{pattern})\z/)

      raise InvalidComponentError, "bad component(expected #{name} component): #{value}"
    end

    def merged_path(other)
      segments = (other.start_with?('/') ? other : "#{@path[%r{.*/}] || '/'}#{other}").split('/', -1).drop(1)
      segments << '' if %w[. ..].include?(segments.last)
      kept = (segments - ['.']).each_with_object([]) { |name, path| name == '..' ? path.pop : path << name }
      "/#{kept.join('/')}"
    end
  end

  class HTTP < Generic
    DEFAULT_PORT = 80
    COMPONENT = %i[scheme userinfo host port path query fragment].freeze

    def request_uri = @path && "#{'/' unless @path.start_with?('/')}#{@path}#{"?#{@query}" if @query}"
    def authority = @port == default_port ? @host : "#{@host}:#{@port}"
    def origin = "#{@scheme}://#{authority}"
  end

  class FTP < Generic
    DEFAULT_PORT = 21

    def path = @path&.delete_prefix('/')
  end

  class File < Generic
    def host = @host == 'localhost' || @host.nil? ? '' : @host
  end

  class HTTPS < HTTP; DEFAULT_PORT = 443; end
  class WS < Generic; DEFAULT_PORT = 80; end
  class WSS < WS; DEFAULT_PORT = 443; end
  class LDAP < Generic; DEFAULT_PORT = 389; end
  class LDAPS < LDAP; DEFAULT_PORT = 636; end
  class MailTo < Generic; end

  SCHEMES = [HTTP, HTTPS, FTP, File, WS, WSS, LDAP, LDAPS, MailTo].freeze
  private_constant :SCHEMES

  class << self
    def scheme_list = SCHEMES.to_h { |kind| [kind.name.delete_prefix('URI::').upcase, kind] }
    def regexp(schemes = nil) = DEFAULT_PARSER.make_regexp(schemes)
    def extract(...) = DEFAULT_PARSER.extract(...)
    def join(first, *others) = others.inject(coerce(first), :merge)

    def parse(text)
      parts = split(text)
      scheme_list.fetch(parts.first&.upcase, Generic).new(*parts)
    end

    # This is Kernel#URI.
    def coerce(value)
      return value if value.is_a?(Generic)
      return parse(value) if value.respond_to?(:to_str)

      raise ArgumentError, 'bad argument (expected URI object or URI string)'
    end

    def split(text)
      found = text.respond_to?(:to_str) && text.to_str.ascii_only? && Grammar::REFERENCE.match(text)
      raise InvalidURIError, "bad URI(is not URI?): #{text.inspect}" unless found

      scheme, userinfo, host, port, path, query, fragment = found.captures
      is_opaque = scheme && !host && path.match?(%r{\A[^/]})
      return [scheme, userinfo, host, port, nil, path, nil, query, fragment] unless is_opaque

      [scheme, nil, nil, nil, nil, nil, [path, query].compact.join('?'), nil, fragment]
    end

    def encode_uri_component(text) = DEFAULT_PARSER.escape(text.to_s, /[^*\-.0-9A-Z_a-z]/)
    def encode_www_form_component(text) = encode_uri_component(text).gsub('%20', '+')
    def decode_www_form_component(text) = decode_uri_component(text.tr('+', ' '))

    def decode_uri_component(text)
      raise ArgumentError, "invalid %-encoding (#{text})" if text.match?(/%(?!\h\h)/)

      CGI.unescapeURIComponent(text)
    end

    def encode_www_form(fields)
      pairs = fields.flat_map { |name, value| [name].product(value.respond_to?(:to_ary) ? value : [value]) }
      pairs.map { |pair| pair.compact.map { |part| encode_www_form_component(part) }.join('=') }.join('&')
    end

    def decode_www_form(text)
      text.split('&').map { |field| field.partition('=').values_at(0, 2).map { |part| CGI.unescape(part) } }
    end
  end
end
