class Pathname
  include Comparable

  def self.pwd = new(Dir.pwd)
  def self.getwd = pwd

  def self.glob(*args, **options, &block)
    paths = Dir.glob(*args, **options).map { |path| new(path) }
    block ? paths.each(&block).then { nil } : paths
  end

  def initialize(path) = @path = File.path(path)

  def to_s = @path.dup
  def inspect = "#<Pathname:#{@path}>"
  def hash = @path.hash
  def ==(other) = other.is_a?(Pathname) && @path == other.to_s
  def <=>(other) = other.is_a?(Pathname) ? @path.tr('/', "\0") <=> other.to_s.tr('/', "\0") : nil

  alias to_path to_s
  alias eql? ==
  alias === ==

  def absolute? = @path.start_with?('/')
  def relative? = !absolute?
  def root? = @path.match?(%r{\A/+\z})
  def parent = self + '..'
  def each_filename(&block) = names.each(&block).then { block ? nil : _1 }
  def sub_ext(extension) = self.class.new(@path.delete_suffix(extname) + extension)
  def split = [dirname, basename]
  def join(*parts) = parts.inject(self, :+)
  def fnmatch?(pattern, *flags) = File.fnmatch?(pattern, @path, *flags)

  # A plain call of `sub` would give this method a `$~` of its own, which the caller's block cannot see.
  def sub(...) = self.class.new(@path.method(:sub).call(...))

  def +(other)
    other = Pathname.new(other)
    return other if other.absolute?

    base = @path
    rest = other.to_s
    while rest.match?(%r{\A\.\.?(/|\z)}) || base.match?(%r{(\A|/)\./*\z})
      if base.match?(%r{(\A|/)\./*\z}) then base = base.sub(%r{\./*\z}, '')
      elsif rest.match?(%r{\A\.(/|\z)}) then rest = rest.sub(%r{\A\./*}, '')
      elsif base.empty? || File.basename(base) == '..' then break
      else base, rest = base.sub(%r{[^/]+/*\z}, ''), rest.sub(%r{\A\.\./*}, '')
      end
    end
    joined = rest.empty? ? base.sub(%r{(?<=[^/])/+\z}, '') : base.empty? ? rest : File.join(base, rest)
    self.class.new(joined.empty? ? '.' : joined)
  end

  alias / +

  def cleanpath(keep_parents = false)
    kept = (names - ['.']).each_with_object([]) do |name, stack|
      if name == '..' && absolute? && stack.empty? then next
      elsif name == '..' && !keep_parents && stack.any? && stack.last != '..' then stack.pop
      else stack << name
      end
    end
    self.class.new(absolute? ? "/#{kept.join('/')}" : kept.empty? ? '.' : kept.join('/'))
  end

  def relative_path_from(base)
    base = Pathname.new(base).cleanpath
    raise ArgumentError, "different prefix: #{self} and #{base}" if absolute? != base.absolute?

    to, from = [cleanpath, base].map { |path| path.names - ['.'] }
    shared = to.zip(from).take_while { |one, other| one == other }.size
    raise ArgumentError, "base_directory has ..: #{base.to_s.inspect}" if from.drop(shared).include?('..')

    steps = ['..'] * (from.size - shared) + to.drop(shared)
    self.class.new(steps.empty? ? '.' : steps.join('/'))
  end

  def ascend(&block)
    paths = [self]
    paths << paths.last.dirname while paths.last.to_s.match?(%r{/[^/]})
    paths.each(&block).then { block ? nil : _1 }
  end

  def descend(&block) = ascend.reverse_each(&block).then { block ? nil : _1 }

  %i[basename dirname expand_path realpath readlink].each do |name|
    define_method(name) { |*args| self.class.new(File.public_send(name, @path, *args)) }
  end

  %i[extname exist? file? directory? symlink? socket? pipe? blockdev? chardev? readable? writable?
     executable? owned? setuid? setgid? sticky? world_readable? world_writable? zero? size size? stat lstat
     ftype atime mtime ctime open read binread readlines write binwrite rename truncate].each do |name|
    define_method(name) { |*args, **options, &block| File.public_send(name, @path, *args, **options, &block) }
  end

  def each_line(...) = File.foreach(@path, ...)
  def chmod(mode) = File.chmod(mode, @path)
  def chown(user, group) = File.chown(user, group, @path)
  def make_symlink(target) = File.symlink(target, @path)
  def make_link(target) = File.link(target, @path)
  def empty? = directory? ? Dir.empty?(@path) : zero?
  def entries = Dir.entries(@path).map { self.class.new(_1) }
  def children(whole = true) = Dir.children(@path).map { |name| whole ? self + name : self.class.new(name) }
  def each_child(whole = true, &block) = children(whole).each(&block)
  def mkdir(*mode) = Dir.mkdir(@path, *mode)
  def mkpath(mode: nil) = tap { FileUtils.mkdir_p(@path, mode: mode) }
  def rmdir = Dir.rmdir(@path)
  def rmtree = FileUtils.rm_rf(@path).then { nil }
  def unlink = directory? && !symlink? ? rmdir : File.unlink(@path)
  def mountpoint? = exist? && (realpath.root? || lstat.dev != realpath.parent.lstat.dev)

  def glob(pattern, flags = 0, &block)
    paths = Dir.glob(pattern, flags, base: @path).map { |path| self + path }
    block ? paths.each(&block).then { nil } : paths
  end

  alias delete unlink
  alias fnmatch fnmatch?

  protected

  def names = @path.split('/').reject(&:empty?)
end
