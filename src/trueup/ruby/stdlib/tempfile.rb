class Tempfile < File
  def self.unused_name(basename, folder)
    prefix, suffix = Array(basename).map { |part| part.to_s.delete('^,0-9A-Z_a-z~.-') }
    File.join(folder || Dir.tmpdir, "#{prefix}#{SecureRandom.hex(10)}#{suffix}")
  end

  def self.create(basename = '', folder = nil, mode: 0, **options)
    path = unused_name(basename, folder)
    file = File.new(path, mode | File::RDWR | File::CREAT | File::EXCL, 0o600, **options)
    return file unless block_given?

    begin
      yield file
    ensure
      file.close
      File.unlink(path) if File.exist?(path)
    end
  end

  # This is Dir.mktmpdir.
  def self.directory(basename = nil, folder = nil)
    path = unused_name(basename || 'd', folder)
    Dir.mkdir(path, 0o700)
    return path unless block_given?

    begin
      yield path.dup
    ensure
      FileUtils.remove_entry(path)
    end
  end

  def initialize(basename = '', folder = nil, mode: 0, **options)
    @mode = mode | File::RDWR
    @options = options
    super(Tempfile.unused_name(basename, folder), @mode | File::CREAT | File::EXCL, 0o600, **options)
    __temporary__
  end

  def open
    File.instance_method(:initialize).bind_call(self, path, @mode, **@options)
    tap(&:rewind)
  end

  def path = @unlinked ? nil : super
  def length = size
  def close! = close(true)

  def close(unlink_now = false)
    super()
    unlink if unlink_now
  end

  def unlink
    return if @unlinked

    File.unlink(path) if File.exist?(path)
    @unlinked = true
  end

  alias delete unlink
end
