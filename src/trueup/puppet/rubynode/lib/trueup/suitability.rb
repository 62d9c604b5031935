# Where a provider can work, and where it is the default. A subclass inherits neither.
module Trueup::Suitability
  def confine(conditions)
    conditions.except(:for_binary).each do |test, values|
      test = :program if test == :exists && conditions[:for_binary]
      confines << [test.to_sym, values.is_a?(Array) ? values : [values]]
    end
  end

  def defaultfor(facts) = (@default_for ||= []) << facts
  def notdefaultfor(facts) = (@not_default_for ||= []) << facts
  def default? = !default_match.nil?
  def suitable?(_short = true) = unmet_condition.nil?
  def required_commands = confines.select { |test, _| test == :program }.flat_map(&:last).map(&:to_s)

  def default_match
    matching(@default_for) unless matching(@not_default_for)
  end

  # More facts make a better default, and after that a longer line of parents.
  def specificity = (100 * (default_match&.size || 0)) + ancestors.grep(Class).size
  def rank = (default? ? 1_000_000 : 0) + specificity

  def unmet_condition
    confines.each do |test, values|
      reason = objection(test, values)
      return reason if reason
    end
    nil
  end

  private

  def confines
    @confines ||= []
  end

  def objection(test, values)
    case test
    when :program then lacking(values, 'command') { |program| program && Puppet::Util.which(program) }
    when :exists then lacking(values, 'file') { |path| path && File.exist?(path) }
    when :feature then lacking(values, 'feature') { |name| Puppet.features.send("#{name}?") }
    when :true then 'one of its conditions is false' unless values.all? { |value| outcome(value) }
    when :false then 'one of its conditions is true' if values.any? { |value| outcome(value) }
    when :any then 'none of its conditions is true' if values.none?
    else fact_objection(test, values)
    end
  end

  def outcome(value) = value.respond_to?(:call) ? value.call : value

  def lacking(values, what, &is_there)
    index = values.index { |value| !is_there.call(value) }
    "the #{what} #{values[index]} is missing" if index
  end

  def fact_objection(name, values)
    actual = (Puppet.settings.include?(name) ? Puppet[name] : Facter.value(name)).to_s
    "#{name} is '#{actual}', not #{values.join(' or ')}" if values.none? { |value| value.to_s.casecmp?(actual) }
  end

  def matching(candidates)
    candidates&.find do |facts|
      facts.all? { |name, values| name == :feature ? Puppet.features.send("#{values}?") : fact_among?(name, values) }
    end
  end

  def fact_among?(name, values)
    actual = Facter.value(name).to_s.downcase
    return false if actual.empty?

    [values].flatten.any? { |value| value.is_a?(Regexp) ? value.match?(actual) : value.to_s.downcase == actual }
  end
end
