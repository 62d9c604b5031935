module Puppet::Util::Json
  class ParseError < StandardError; end

  def self.load(text, options = {})
    JSON.parse(text.respond_to?(:read) ? text.read : text, symbolize_names: options[:symbolize_keys])
  rescue JSON::ParserError => e
    raise ParseError, e.message
  end

  def self.load_file(path, options = {})
    load(File.read(path), options)
  end

  def self.dump(value, options = {})
    options[:pretty] ? JSON.pretty_generate(value) : JSON.generate(value)
  end
end
