# Answers the compiler's questions about a type that has been loaded.
module Trueup::Declarations
  def self.summary(name)
    type = Puppet::Type::TYPES[name.to_sym] or return
    {
      'attributes' => (type.parameters + type.validproperties).map(&:to_s),
      'key_attributes' => type.key_attributes.map(&:to_s),
      'isomorphic' => !!type.isomorphic?,
      'title_patterns' => plain_title_patterns(type),
      'takes_provider' => !type.respond_to?(:type_definition)
    }
  end

  # Nil if the patterns need Ruby for each title, be it to convert a part or to refuse.
  def self.plain_title_patterns(type)
    patterns = type.title_patterns || [[/(.*)/m, [[:name]]]]
    return if patterns.any? { |_, groups| groups.any? { |_, convert| convert } }

    patterns.map { |pattern, groups| [pattern.source, pattern.options & 7, groups.map { |name, _| name.to_s }] }
  rescue Puppet::DevError
    nil
  end

  def self.parse_title(name, title)
    Puppet::Type.type(name).title_patterns.each do |pattern, groups|
      match = pattern.match(title) or next
      return groups.zip(match.captures).to_h { |(key, convert), part| [key.to_s, convert ? convert.call(part) : part] }
    end
    nil
  end
end
