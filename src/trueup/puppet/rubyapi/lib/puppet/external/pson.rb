# Puppet 8 dropped its own dialect of JSON, which stdlib used up to version 8.
module PSON
  ParserError = JSON::ParserError

  class << self
    def parse(text, _options = {})
      JSON.parse(text)
    end
    alias load parse

    def generate(value)
      JSON.generate(value)
    end
    alias dump generate

    def pretty_generate(value)
      JSON.pretty_generate(value)
    end
  end
end
