module Find
  module_function

  def find(*roots, ignore_error: true, &block)
    return Find.to_enum(:find, *roots, ignore_error: ignore_error) unless block

    pending = roots.map { |root| File.exist?(root) ? File.path(root) : raise(Errno::ENOENT, File.path(root)) }
    while (path = pending.shift)
      catch(:prune) do
        yield path.dup
        begin
          pending.unshift(*Dir.children(path).sort.map { File.join(path, _1) }) if File.lstat(path).directory?
        rescue SystemCallError
          raise unless ignore_error
        end
      end
    end
  end

  def prune = throw(:prune)
end
