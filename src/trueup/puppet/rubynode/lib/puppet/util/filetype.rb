# Where a ParsedFile provider keeps its text. Modules may add kinds to the plain file.
class Puppet::Util::FileType
  class FileReadError < Puppet::Error; end

  KINDS = {}

  # The notice that was put at the top of a file is not one of its records.
  module WithoutHeader
    def read = super.to_s.gsub(/# HEADER.*\n/, '')
  end

  def self.filetype(name) = KINDS[name]

  def self.newfiletype(name, &body)
    KINDS[name] = Class.new(self, &body).tap { |kind| kind.prepend(WithoutHeader) }
  end

  attr_accessor :path

  def initialize(path, default_mode = nil)
    @path = path or raise ArgumentError, 'a file needs a path'
    @default_mode = default_mode
  end

  newfiletype(:flat) do
    def read = (File.read(@path) if File.exist?(@path))
    def remove = FileUtils.rm_f(@path)
    def write(text) = Puppet::Util.replace_file(@path, @default_mode || 0o600) { |file| file.write(text) }
  end
end
