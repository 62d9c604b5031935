module ChefUtils
  # A string that compares as a version, with strings and numbers alike.
  class VersionString < String
    def initialize(text) = super(text.to_s)
    def parsed_version = Gem::Version.correct?(to_s) ? Gem::Version.new(to_s) : nil
    def satisfies?(*constraints) = Gem::Requirement.new(*constraints).satisfied_by?(parsed_version)

    def <=>(other)
      theirs = VersionString.new(other).parsed_version
      parsed_version && theirs ? parsed_version <=> theirs : to_s <=> other.to_s
    end

    %i[== != < <= > >=].each { |operator| define_method(operator) { |other| (self <=> other).send(operator, 0) } }

    def =~(other) = other.is_a?(Regexp) ? to_s =~ other : satisfies?(other)
  end
end

Chef::VersionString = ChefUtils::VersionString
