# The usual ways to make one request. No connection is kept, and no redirect is followed.
module Net
  module HTTPHeader
    def [](name) = @fields[name.to_s.downcase]
    def key?(name) = @fields.key?(name.to_s.downcase)
    def each_header(&block) = @fields.each(&block)
    def to_hash = @fields.transform_values { |value| [value] }
    def content_type = self['content-type']&.split(';')&.first

    def []=(name, value)
      @fields[name.to_s.downcase] = value.to_s
    end

    def content_type=(type)
      self['content-type'] = type
    end

    def initialize_http_header(fields)
      @fields = (fields || {}).to_h { |name, value| [name.to_s.downcase, value.to_s] }
    end
  end

  class HTTPResponse
    include HTTPHeader
    attr_reader :code, :message, :body
    alias msg message

    def initialize(status, message, fields, body)
      @code, @message, @body = status.to_s, message, body
      initialize_http_header(fields)
    end

    def value = is_a?(HTTPSuccess) ? nil : HTTP.refuse(code.to_i, "#{code} #{message.inspect}")
    def inspect = "#<#{self.class} #{code} #{message}>"

    GROUPS = { '1' => 'Information', '2' => 'Success', '3' => 'Redirection', '4' => 'ClientError', '5' => 'ServerError' }
    NAMES = { '200' => 'OK', '201' => 'Created', '202' => 'Accepted', '204' => 'NoContent', '301' => 'MovedPermanently',
              '302' => 'Found', '304' => 'NotModified', '400' => 'BadRequest', '401' => 'Unauthorized',
              '403' => 'Forbidden', '404' => 'NotFound', '409' => 'Conflict', '500' => 'InternalServerError',
              '502' => 'BadGateway', '503' => 'ServiceUnavailable' }

    def self.class_for(code) = Net.const_get("HTTP#{NAMES[code] || GROUPS[code[0]] || 'Response'}")

    GROUPS.each_value { |name| Net.const_set("HTTP#{name}", Class.new(self)) }
    NAMES.each { |code, name| Net.const_set("HTTP#{name}", Class.new(class_for(code[0]))) }
  end

  class HTTPRequest
    include HTTPHeader
    attr_reader :path
    attr_accessor :body

    def initialize(place, fields = nil)
      @path = place.respond_to?(:request_uri) ? place.request_uri : place.to_s
      initialize_http_header(fields)
    end

    def method = self.class::METHOD
    def basic_auth(user, password) = self['authorization'] = "Basic #{Base64.strict_encode64("#{user}:#{password}")}"

    def set_form_data(form)
      self.body = URI.encode_www_form(form)
      self.content_type = 'application/x-www-form-urlencoded'
    end
  end

  class HTTP
    extend Exchange

    %w[Get Head Delete Post Put Patch].each do |name|
      const_set(name, Class.new(HTTPRequest)).const_set(:METHOD, name.upcase)
    end

    class << self
      def start(address, port = nil, **settings, &block)
        port ||= 443 if settings[:use_ssl]
        new(address, port).tap { |http| settings.each { |name, value| http.public_send("#{name}=", value) } }.start(&block)
      end

      def get_response(place, more = nil, port = nil)
        place.is_a?(String) ? new(place, port).get(more) : at(place).get(place, more)
      end

      def get(...) = get_response(...).body
      def post(uri, body, fields = nil) = at(uri).post(uri, body, fields)
      def post_form(uri, form) = at(uri).request(Post.new(uri).tap { |request| request.set_form_data(form) })

      private

      def at(uri) = start(uri.hostname, uri.port, use_ssl: uri.scheme == 'https')
    end

    attr_reader :address, :port
    attr_accessor :use_ssl, :verify_mode, :ca_file, :open_timeout, :read_timeout
    alias use_ssl? use_ssl

    def initialize(address, port = nil)
      @address, @port = address, port || 80
      @use_ssl = false
      @open_timeout = @read_timeout = 60
    end

    def start = block_given? ? yield(self) : self
    def finish = nil
    def get(path, fields = nil) = request(Get.new(path, fields))
    def head(path, fields = nil) = request(Head.new(path, fields))
    def delete(path, fields = nil) = request(Delete.new(path, fields))
    def post(path, body, fields = nil) = request(Post.new(path, fields), body)
    def put(path, body, fields = nil) = request(Put.new(path, fields), body)
    alias request_get get
    alias request_head head

    def request(wanted, body = nil)
      url = "#{use_ssl ? 'https' : 'http'}://#{address.include?(':') ? "[#{address}]" : address}:#{port}#{wanted.path}"
      reply = HTTP.exchange(wanted.method, url, wanted.each_header.to_h, body || wanted.body,
                            [open_timeout, read_timeout].compact.max || 60, verify_mode != OpenSSL::SSL::VERIFY_NONE, ca_file)
      HTTPResponse.class_for(reply.first.to_s).new(*reply).tap { |response| yield response if block_given? }
    end
  end
end
