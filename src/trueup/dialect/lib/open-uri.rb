# Fetches a URL as if it were a file.
module OpenURI
  class HTTPError < StandardError; end

  MOST_REDIRECTS = 10

  # Credentials are not passed on after a redirect, and https is never left for http.
  def self.fetch(uri, options)
    MOST_REDIRECTS.times do
      response = get(uri, options)
      return response.body.force_encoding('UTF-8') if response.is_a?(Net::HTTPSuccess)
      raise HTTPError, "#{response.code} #{response.message}" unless response.is_a?(Net::HTTPRedirection)

      target = URI.join(uri.to_s, response['location'])
      raise "redirection forbidden: #{uri} -> #{target}" if uri.scheme == 'https' && target.scheme != 'https'

      uri = target
      options = options.except(:http_basic_authentication)
    end
    raise HTTPError, 'too many redirects'
  end

  def self.get(uri, options)
    Trueup::Network.unsupported("fetching a URL of the scheme #{uri.scheme}") unless uri.is_a?(URI::HTTP)
    request = Net::HTTP::Get.new(uri, options.select { |name, _| name.is_a?(String) })
    request.basic_auth(*options[:http_basic_authentication]) if options[:http_basic_authentication]
    settings = options.slice(:open_timeout, :read_timeout)
    settings.merge!(verify_mode: options[:ssl_verify_mode], ca_file: options[:ssl_ca_cert])
    Net::HTTP.start(uri.hostname, uri.port, use_ssl: uri.scheme == 'https', **settings).request(request)
  end
end

def URI.open(uri, options = {})
  content = StringIO.new(OpenURI.fetch(URI(uri.to_s), options))
  block_given? ? yield(content) : content
end

class URI::Generic
  def open(options = {}, &block) = URI.open(self, options, &block)
  def read(options = {}) = OpenURI.fetch(self, options)
end
