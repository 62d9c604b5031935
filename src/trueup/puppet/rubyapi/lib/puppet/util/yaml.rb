module Puppet::Util::Yaml
  class YamlLoadError < Puppet::Error; end

  def self.safe_load(text, classes = [], file = nil)
    YAML.safe_load(text, permitted_classes: classes, aliases: true, filename: file) || false
  rescue Psych::Exception => e
    raise YamlLoadError, e.message
  end

  def self.safe_load_file(path, classes = [])
    safe_load(File.read(path), classes, path)
  end
end
