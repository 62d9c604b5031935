module Chef::Mixin::ConvertToClassName
  extend self

  def normalize_snake_case_name(name) = name.gsub(/\W/, '_').sub(/\A_+/, '')
  def convert_to_class_name(name) = normalize_snake_case_name(name).split('_').map(&:capitalize).join
  def snake_case_basename(name) = convert_to_snake_case(name.split('::').last)

  def convert_to_snake_case(name, namespace = nil)
    name.delete_prefix(namespace.to_s).delete_prefix('::').gsub(/(?!\A)[A-Z]/, '_\0').downcase
  end
end
