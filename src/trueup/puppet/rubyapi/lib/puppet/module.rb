class Puppet::Module
  include Trueup::Partial

  def self.find(name, _environment = nil)
    path = Trueup::Compile.module_paths[name.to_s]
    path && new(name.to_s, path)
  end

  attr_reader :name, :path

  def initialize(name, path)
    @name = name
    @path = path
  end

  def metadata_file
    File.join(path, 'metadata.json')
  end

  def has_metadata?
    File.file?(metadata_file)
  end

  def metadata
    has_metadata? ? JSON.parse(File.read(metadata_file)) : {}
  end

  %w[version author summary license source dependencies].each { |field| define_method(field) { metadata[field] } }

  def forge_name
    metadata['name']&.tr('-', '/')
  end

  def file(name)
    Trueup::Compile.module_file("#{@name}/#{name}", 'files')
  end

  def template(name)
    Trueup::Compile.module_file("#{@name}/#{name}", 'templates')
  end

  def plugin_directory
    File.join(path, 'lib')
  end
end
