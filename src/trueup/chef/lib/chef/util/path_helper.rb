class Chef::Util::PathHelper
  class << self
    def join(*parts) = File.join(*parts)
    def dirname(path) = File.dirname(path)
    def path_separator = '/'
    def cleanpath(path) = Pathname.new(path).cleanpath.to_s
    def canonical_path(path, *) = File.absolute_path(path)
    def paths_eql?(one, other) = canonical_path(one) == canonical_path(other)
    def relative_path_from(base, path) = Pathname.new(path).relative_path_from(Pathname.new(base))
    def validate_path(path) = path
    def escape_glob(*parts) = cleanpath(join(*parts)).gsub(/[*?\[\]{}\\]/) { |special| "\\#{special}" }
    alias escape_glob_dir escape_glob

    def home(*parts)
      path = join(Dir.home, *parts)
      block_given? ? yield(path) : path
    end
  end
end

ChefConfig::PathHelper = Chef::Util::PathHelper
