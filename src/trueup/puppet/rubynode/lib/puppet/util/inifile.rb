# Reads INI files, as the OpenStack providers do for their credentials. It cannot write them.
module Puppet::Util::IniConfig
  Section = Struct.new(:name, :file, :settings) do
    include Trueup::Partial

    def [](key) = settings[key.to_s]
    def entries = settings.to_a
  end

  class FileCollection
    include Trueup::Partial

    def initialize
      @sections = {}
    end

    def read(path)
      section = key = nil
      ::File.foreach(path, chomp: true) do |line|
        case line
        when /\A\s*([#;]|\z)/ then next
        when /\A\[([^\]]+)\]/ then section = @sections[$1] ||= Section.new($1, path, {})
        when /\A\s/ then section.settings[key] += "\n#{line}" if section && key
        when /\A([^=]+?)\s*=\s*(.*)\z/ then section&.settings&.store(key = $1, $2)
        else raise Puppet::Error, "#{path} has a line that is neither a section nor a setting"
        end
      end
    end

    def [](name) = @sections[name]
    def include?(name) = @sections.key?(name)
    def each_section(&block) = @sections.each_value(&block)
    alias get_section []
  end

  File = FileCollection
end
