# Lets providers fetch `puppet://` sources, from the server or from local modules.
module Puppet::FileServing
  Metadata = Struct.new(:source, :ftype, :checksum_type, :digest, :mode) do
    def self.indirection = self

    def self.find(url, _options = {})
      found = Trueup::Node.served_file(url)
      found && new(url, *found)
    end

    def checksum = "{#{checksum_type}}#{digest}"
  end

  Content = Struct.new(:content) do
    def self.indirection = self

    def self.find(url, _options = {})
      new(Trueup::Node.served_content(url)) if Trueup::Node.served_file(url)
    end
  end
end
