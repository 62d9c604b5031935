# The everyday part of Net::HTTP. Each request has a connection of its own, and its answer is read whole.
module Net
  def self.const_missing(name) = Trueup::Network.unsupported("Net::#{name}")

  class OpenTimeout < Timeout::Error; end
  class ReadTimeout < Timeout::Error; end
  class ProtocolError < StandardError; end
  class HTTPBadResponse < StandardError; end
  class HTTPHeaderSyntaxError < StandardError; end

  module HTTPExceptions
    attr_reader :response

    def initialize(message, response = nil)
      super(message)
      @response = response
    end
  end

  %i[HTTPError HTTPRetriableError HTTPClientException HTTPFatalError].each do |name|
    const_set(name, Class.new(ProtocolError) { include HTTPExceptions })
  end
  HTTPServerException = HTTPClientException

  module HTTPHeader
    def fields = @fields ||= {}
    def [](name) = fields[name.to_s.downcase]
    def key?(name) = fields.key?(name.to_s.downcase)
    def each_header(&block) = fields.each(&block)
    def to_hash = fields.transform_values { |value| [value] }
    def add_field(name, value) = self[name] = [self[name], value].compact.join(', ')
    def content_type = self['content-type']&.split(';')&.first
    def basic_auth(user, password) = self['authorization'] = "Basic #{Base64.strict_encode64("#{user}:#{password}")}"
    alias each each_header

    def []=(name, value)
      fields[name.to_s.downcase] = value.to_s
    end

    def content_type=(type)
      self['content-type'] = type
    end
  end

  class HTTPRequest
    include HTTPHeader
    include Trueup::Network

    attr_reader :path
    attr_accessor :body

    def initialize(target, headers = nil)
      @path = target.is_a?(String) ? target : target.request_uri
      { 'accept' => '*/*', 'user-agent' => 'Ruby', **(headers || {}) }.each { |name, value| self[name] = value }
    end

    def method = self.class::METHOD

    def set_form_data(values)
      self.body = URI.encode_www_form(values)
      self.content_type = 'application/x-www-form-urlencoded'
    end
  end

  class HTTPResponse
    include HTTPHeader
    include Trueup::Network

    attr_reader :code, :message, :body
    alias msg message

    def self.of(code, *rest) = (RESPONSES[code] || RESPONSES[code[0]] || self).new(code, *rest)

    def initialize(code, message, headers, body)
      @code = code
      @message = message
      @body = body
      headers.each { |name, value| add_field(name, value) }
    end

    def read_body = block_given? ? yield(body) : body
    def inspect = "#<#{self.class} #{code} #{message} readbody=true>"
    def error_type = { '3' => HTTPRetriableError, '4' => HTTPClientException, '5' => HTTPFatalError }[code[0]] || HTTPError

    def value
      raise error_type.new("#{code} #{message.inspect}", self) unless is_a?(HTTPSuccess)
    end
  end

  RESPONSES = {}
  {
    '1' => :Information, '2' => :Success, '3' => :Redirection, '4' => :ClientError, '5' => :ServerError,
    '200' => :OK, '201' => :Created, '202' => :Accepted, '204' => :NoContent, '301' => :MovedPermanently,
    '302' => :Found, '304' => :NotModified, '400' => :BadRequest, '401' => :Unauthorized, '403' => :Forbidden,
    '404' => :NotFound, '409' => :Conflict, '500' => :InternalServerError, '502' => :BadGateway,
    '503' => :ServiceUnavailable
  }.each { |code, name| RESPONSES[code] = const_set("HTTP#{name}", Class.new(RESPONSES[code[0]] || HTTPResponse)) }

  class HTTP
    include Trueup::Network

    %w[Get Head Post Put Patch Delete].each do |verb|
      const_set(verb, Class.new(HTTPRequest)).const_set(:METHOD, verb.upcase)
    end

    class << self
      def start(*address, **settings, &block)
        settings = address.pop if address.last.is_a?(Hash)
        address[1] ||= 443 if settings[:use_ssl]
        new(*address).tap { |http| settings.each { |name, value| http.send("#{name}=", value) } }.start(&block)
      end

      # With a URI and headers, or with a host, a path and a port.
      def get_response(place, more = nil, port = nil)
        place.is_a?(String) ? new(place, port).get(more) : to(place).get(place.request_uri, more)
      end

      def get(...) = get_response(...).body
      def post_form(uri, form) = to(uri).request(Post.new(uri).tap { |request| request.set_form_data(form) })
      def post(uri, body, headers = nil) = to(uri).post(uri.request_uri, body, headers)

      private

      def to(uri) = start(uri.hostname, uri.port, use_ssl: uri.scheme == 'https')
    end

    attr_reader :address, :port
    attr_accessor :use_ssl, :verify_mode, :ca_file, :ca_path, :open_timeout, :read_timeout

    def initialize(address, port = nil, proxy_address = :ENV, proxy_port = nil)
      @address = address
      @port = (port || 80).to_i
      @proxy = proxy_address == :ENV ? proxy_from_environment : proxy_address && [proxy_address, (proxy_port || 80).to_i]
    end

    def use_ssl? = !!use_ssl
    def start = block_given? ? yield(self) : self
    def finish; end
    def get(path, headers = nil) = request(Get.new(path, headers))
    def head(path, headers = nil) = request(Head.new(path, headers))
    def delete(path, headers = nil) = request(Delete.new(path, headers))
    def post(path, body, headers = nil) = request(Post.new(path, headers), body)
    def put(path, body, headers = nil) = request(Put.new(path, headers), body)
    alias request_get get
    alias request_head head

    def request(request, body = nil)
      answer = Trueup::Network.http(link, request.method, request.path, request.fields, body || request.body)
      response = HTTPResponse.of(*answer)
      yield response if block_given?
      response
    rescue Errno::ETIMEDOUT
      raise ReadTimeout, "#{address}:#{port} did not answer in time"
    end

    private

    def link
      { host: address, port: port, proxy: @proxy, use_ssl: use_ssl?, ca_file: ca_file, ca_path: ca_path,
        verify: verify_mode != OpenSSL::SSL::VERIFY_NONE, timeout: [open_timeout, read_timeout].compact.max || 60 }
    end

    def proxy_from_environment
      spared = ['localhost', *ENV.fetch('no_proxy', '').split(/[\s,]+/)].map { |name| name.delete_prefix('.') }
      return if ENV.fetch('http_proxy', '').empty? || address.start_with?('127.')
      return if spared.any? { |name| ".#{address}".end_with?(".#{name}") }

      URI(ENV.fetch('http_proxy')).then { |proxy| [proxy.hostname, proxy.port] }
    end
  end
end
