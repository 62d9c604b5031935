class << Puppet::FileSystem
  def open(path, mode, options, &block) = File.open(path.to_s, options, *mode, &block)
  def dir_exist?(path) = File.directory?(File.dirname(path.to_s))
  def dir_mkpath(path) = FileUtils.mkdir_p(File.dirname(path.to_s))
  def dir(path) = pathname(path).dirname
  def basename(path) = pathname(path).basename
  def children(path) = pathname(path).children
  def each_line(path, &block) = File.foreach(path.to_s, &block)
  def mkpath(path) = FileUtils.mkdir_p(path.to_s)
  def touch(path) = FileUtils.touch(path.to_s)
  def writable?(path) = File.writable?(path.to_s)
  def chmod(mode, path) = File.chmod(mode, path.to_s)
  def symlink(path, link, options = {}) = FileUtils.ln_s(path.to_s, link.to_s, **options)

  # Unlike in Puppet::Util, the mode also holds for a file that exists.
  def replace_file(path, mode = nil, &block)
    chmod(mode, path) if mode && File.exist?(path.to_s)
    Puppet::Util.replace_file(path, mode || 0o640, &block)
  end
end
