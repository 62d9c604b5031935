module FileUtils
  # What the commands below share. Links are never followed while walking a tree.
  module Steps
    CLASSES = { 'u' => 0o4700, 'g' => 0o2070, 'o' => 0o1007, 'a' => 0o7777 }.freeze
    PERMISSIONS = { 'r' => 0o444, 'w' => 0o222, 'x' => 0o111, 's' => 0o6000, 't' => 0o1000 }.freeze

    module_function

    def paths(list) = [list].flatten.map { |path| File.path(path) }
    def trees(list) = paths(list).flat_map { |root| tree(root) }
    def real_directory?(path) = File.directory?(path) && !File.symlink?(path)

    def tree(path)
      children = real_directory?(path) ? Dir.children(path) : []
      [path, *children.flat_map { |name| tree(File.join(path, name)) }]
    end

    def each_pair(sources, target)
      target = File.path(target)
      into = sources.is_a?(Array) || File.directory?(target)
      paths(sources).each { |source| yield source, into ? File.join(target, File.basename(source)) : target }
      nil
    end

    def require_distinct(source, target)
      raise ArgumentError, "same file: #{source} and #{target}" if File.identical?(source, target)
    end

    def forgiving(force)
      yield
    rescue SystemCallError
      raise unless force
    end

    def copy_file(source, target, preserve)
      require_distinct(source, target)
      content = File.binread(source)
      File.open(target, 'wb', File.stat(source).mode & 0o7777) { |file| file.write(content) }
      copy_metadata(source, target) if preserve
    end

    def copy_metadata(source, target)
      status = File.stat(source)
      File.utime(status.atime, status.mtime, target)
      owned = forgiving(true) { File.chown(status.uid, status.gid, target) }
      File.chmod(status.mode & (owned ? 0o7777 : 0o1777), target)
    end

    def copy_entry(source, target, preserve, replace)
      File.unlink(target) if replace && (File.file?(target) || File.symlink?(target))
      return File.symlink(File.readlink(source), target) if File.symlink?(source)
      return copy_file(source, target, preserve) unless File.directory?(source)
      if File.expand_path(target).start_with?("#{File.expand_path(source)}/")
        raise ArgumentError, "cannot copy directory #{source} to itself #{target}"
      end

      Dir.mkdir(target) unless File.directory?(target)
      Dir.each_child(source) do |name|
        copy_entry(File.join(source, name), File.join(target, name), preserve, replace)
      end
      copy_metadata(source, target) if preserve
    end

    def owner_ids(user, group)
      [user.nil? || user.to_s.match?(/\A\d+\z/) ? user&.to_i : Etc.getpwnam(user).uid,
       group.nil? || group.to_s.match?(/\A\d+\z/) ? group&.to_i : Etc.getgrnam(group).gid]
    end

    def mode_for(mode, path)
      return mode unless mode.is_a?(String)

      mode.split(',').inject(File.stat(path).mode & 0o7777) do |bits, clause|
        found = clause.match(/\A([ugoa]*)([-+=])([rwxXst]*)\z/)
        raise ArgumentError, "invalid file mode: #{mode}" unless found

        changed_mode(bits, *found.captures, File.directory?(path))
      end
    end

    def changed_mode(bits, who, operator, letters, is_directory)
      scope = (who.empty? ? 'a' : who).chars.map(&CLASSES).inject(:|)
      wanted = letters.tr('X', is_directory ? 'x' : '').chars.map(&PERMISSIONS).inject(0, :|) & scope
      { '+' => bits | wanted, '-' => bits & ~wanted, '=' => (bits & ~scope) | wanted }[operator]
    end
  end
  private_constant :Steps

  # Defines a module function that also takes `noop` and `verbose`.
  def self.command(*names, &body)
    define_singleton_method(names.first, body)
    strict = method(names.first)
    names.each do |name|
      define_method(name) do |*args, noop: nil, verbose: nil, **options|
        lacking = options.keys & %i[relative target_directory]
        __unsupported__("the option :#{lacking.first} of FileUtils.#{name}") if lacking.any?
        warn "#{name} #{args.flatten.join(' ')}" if verbose
        strict.call(*args, **options) unless noop
      end
      module_function name
    end
  end
  private_class_method :command

  command :mkdir do |list, mode: nil|
    Steps.paths(list).each do |path|
      Dir.mkdir(path, mode || 0o777)
      File.chmod(mode, path) if mode
    end
  end

  command :mkdir_p, :mkpath, :makedirs do |list, mode: nil|
    Steps.paths(list).each do |path|
      Pathname.new(path).descend { |folder| mkdir(folder, mode: mode) unless folder.directory? }
    end
  end

  command :rmdir do |list, parents: nil|
    Steps.paths(list).each do |path|
      Dir.rmdir(path)
      Steps.forgiving(true) { Pathname.new(path).ascend.drop(1).each(&:rmdir) } if parents
    end
  end

  command :rm, :remove do |list, force: nil|
    Steps.paths(list).each { |path| Steps.forgiving(force) { File.unlink(path) } }
  end

  command(:rm_f, :safe_unlink) { |list| rm(list, force: true) }
  command(:remove_file) { |path, force = false| rm(path, force: force) }

  command :rm_r do |list, force: nil, secure: nil|
    Steps.paths(list).each { |path| remove_entry(path, force) }
  end

  command(:rm_rf, :rmtree) { |list, secure: nil| rm_r(list, force: true) }

  command :remove_entry, :remove_entry_secure, :remove_dir do |root, force = false|
    Steps.forgiving(force) do
      Steps.tree(File.path(root)).reverse_each do |path|
        Steps.forgiving(force) { Steps.real_directory?(path) ? Dir.rmdir(path) : File.unlink(path) }
      end
    end
  end

  command(:copy_file) { |source, target, preserve = false| Steps.copy_file(source, target, preserve) }

  command :copy_entry do |source, target, preserve = false, follow = false, replace = false|
    Steps.copy_entry(follow ? File.realpath(source) : source, target, preserve, replace)
  end

  command :cp, :copy do |sources, target, preserve: nil|
    Steps.each_pair(sources, target) { Steps.copy_file(_1, _2, preserve) }
  end

  command :cp_r do |sources, target, preserve: nil, dereference_root: true, remove_destination: nil|
    Steps.each_pair(sources, target) do |from, to|
      Steps.require_distinct(from, to)
      copy_entry(from, to, preserve, dereference_root, remove_destination)
    end
  end

  command :mv, :move do |sources, target, force: nil, secure: nil|
    Steps.each_pair(sources, target) do |from, to|
      Steps.require_distinct(from, to)
      Steps.forgiving(force) do
        raise Errno::EEXIST, to if Steps.real_directory?(to)

        File.rename(from, to)
      rescue Errno::EXDEV
        Steps.copy_entry(from, to, true, true)
        remove_entry(from)
      end
    end
    0
  end

  { link: %i[ln link], symlink: %i[ln_s symlink] }.each do |kind, names|
    command(*names) do |sources, target, force: nil|
      Steps.each_pair(sources, target) do |from, to|
        rm_f(to) if force
        File.public_send(kind, from, to)
      end
      0
    end
  end
  command(:ln_sf) { |sources, target| ln_s(sources, target, force: true) }

  command :install do |sources, target, mode: nil, owner: nil, group: nil, preserve: nil|
    Steps.each_pair(sources, target) do |from, to|
      next if File.exist?(to) && compare_file(from, to)

      rm_f(to)
      mkdir_p(File.dirname(to))
      Steps.copy_file(from, to, false)
      File.utime(File.atime(from), File.mtime(from), to) if preserve
      chmod(mode, to) if mode
      chown(owner, group, to) if owner || group
    end
  end

  command :chmod do |mode, list|
    Steps.paths(list).each { File.chmod(Steps.mode_for(mode, _1), _1) unless File.symlink?(_1) }
  end

  command :chown do |user, group, list|
    Steps.paths(list).each { File.lchown(*Steps.owner_ids(user, group), _1) }
  end

  command :chmod_R do |mode, list, force: nil|
    Steps.trees(list).each { |path| Steps.forgiving(force) { chmod(mode, path) } }
  end

  command :chown_R do |user, group, list, force: nil|
    ids = Steps.owner_ids(user, group)
    Steps.trees(list).each { |path| Steps.forgiving(force) { File.lchown(*ids, path) } }
  end

  command :touch do |list, mtime: nil, nocreate: nil|
    Steps.paths(list).each do |path|
      File.open(path, 'a').close unless nocreate || File.exist?(path)
      File.utime(mtime, mtime, path)
    end
  end

  command(:compare_file, :identical?, :cmp) { |one, other| File.binread(one) == File.binread(other) }

  command :uptodate? do |path, others|
    File.exist?(path) && others.none? { File.exist?(_1) && File.mtime(_1) >= File.mtime(path) }
  end

  command(:pwd, :getwd) { Dir.pwd }

  def cd(path, &block) = Dir.chdir(path, &block)
  alias chdir cd
  module_function :cd, :chdir
end
