# Loaded first on a node: the helpers that facts and providers use without requiring them.
module Puppet::Util
  module_function

  def uid(user)
    user.to_s.match?(/\A\d+\z/) ? Etc.getpwuid(user.to_i).uid : Etc.getpwnam(user.to_s).uid
  rescue ArgumentError
    nil
  end

  def gid(group)
    group.to_s.match?(/\A\d+\z/) ? Etc.getgrgid(group.to_i).gid : Etc.getgrnam(group.to_s).gid
  rescue ArgumentError
    nil
  end

  def withumask(mask)
    earlier = File.umask(mask)
    yield
  ensure
    File.umask(earlier)
  end

  # Any file that is opened with 'w' is replaced whole, so this has only the mode of a new file to add.
  def replace_file(path, default_mode, staging_location: nil, &block)
    mode = default_mode.is_a?(String) ? default_mode.to_i(8) : default_mode
    draft = StringIO.new
    block.call(draft)
    withumask(0) { File.open(path.to_s, 'w', mode || 0o644) { |file| file.write(draft.string) } }
    path
  end

  def uri_to_path(uri)
    uri_unescape(uri.path)
  end

  def uri_unescape(text)
    text.b.gsub(/%(\h\h)/) { Regexp.last_match(1).hex.chr }.force_encoding('UTF-8')
  end

  def uri_encode(text, _options = {})
    text.gsub(%r{[^\w\-.~!$&'()*+,;=:@/?\[\]]}) { |character| character.bytes.map { |byte| '%%%02X' % byte }.join }
  end

  def get_env(name) = ENV.fetch(name, nil)
  def set_env(name, value = nil) = ENV[name] = value
  def get_environment = ENV.to_h
  def merge_environment(variables) = variables.each { |name, value| ENV[name.to_s] = value }
  def create_erb(text) = ERB.new(text, trim_mode: '-')
  def path_to_uri(path) = URI("file://#{uri_encode(path)}")

  def benchmark(*)
    yield
  end
end

class Object
  def meta_def(name, &body) = define_singleton_method(name, &body)
end
