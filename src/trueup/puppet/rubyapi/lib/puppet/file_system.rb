module Puppet::FileSystem
  %i[exist? file? directory? executable? symlink? readlink stat lstat size binread unlink].each do |name|
    define_singleton_method(name) { |path| File.send(name, path.to_s) }
  end

  def self.read(path, _options = {})
    File.read(path.to_s)
  end

  def self.read_preserve_line_endings(path)
    read(path)
  end

  def self.expand_path(path, base = nil)
    File.expand_path(path.to_s, base)
  end

  def self.pathname(path)
    Pathname.new(path)
  end
end
