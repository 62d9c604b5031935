module Gem
  VERSION = '3.6.7'

  class LoadError < ::LoadError; end
  class MissingSpecError < LoadError; end

  def self.win_platform? = false
  def self.java_platform? = false
  def self.ruby_version = Version.new(RUBY_VERSION)
  def self.loaded_specs = {}

  class Specification
    def self.find_all_by_name(*) = []
    def self.find_by_name(name, *) = gem(name)
  end

  class Version
    include Comparable

    VERSION_PATTERN = '[0-9]+(?>\.[0-9a-zA-Z]+)*(-[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*)?'

    def self.correct?(text) = text.to_s.match?(/\A\s*(#{VERSION_PATTERN})?\s*\z/)
    def self.create(value) = value.nil? || value.is_a?(Version) ? value : new(value)

    def initialize(text)
      raise ArgumentError, "Malformed version number string #{text}" unless Version.correct?(text)

      @text = text.to_s.strip.gsub('-', '.pre.')
      @text = '0' if @text.empty?
    end

    def to_s = @text.dup
    def inspect = "#<Gem::Version #{@text.inspect}>"
    def segments = @text.scan(/[0-9]+|[a-z]+/i).map { |part| part.match?(/\d/) ? part.to_i : part }
    def prerelease? = @text.match?(/[a-z]/i)
    def release = Version.new(release_segments.join('.'))
    def hash = canonical_segments.hash
    def eql?(other) = other.is_a?(Version) && @text == other.to_s

    def bump
      *kept, last = release_segments.size > 1 ? release_segments[0...-1] : release_segments
      Version.new([*kept, last + 1].join('.'))
    end

    def canonical_segments
      numbers = release_segments
      parts = [numbers, segments.drop(numbers.size)]
      parts.each { |part| part.pop while part.last == 0 }
      parts == [[], []] ? [0] : parts.flatten
    end

    def <=>(other)
      other = Version.new(other) if other.is_a?(String) && Version.correct?(other)
      return unless other.is_a?(Version)

      length = [canonical_segments.size, other.canonical_segments.size].max
      sort_key(length) <=> other.sort_key(length)
    end

    alias version to_s

    protected

    # Letters mark a prerelease, so they sort before any number.
    def sort_key(length)
      parts = canonical_segments
      Array.new(length) { |index| parts.fetch(index, 0) }.map { |part| [part.is_a?(String) ? 0 : 1, part] }
    end

    private

    def release_segments = segments.take_while { |part| part.is_a?(Integer) }
  end

  class Requirement
    class BadRequirementError < ArgumentError; end

    attr_reader :requirements

    def self.default = new
    def self.create(*inputs) = inputs.size == 1 && inputs[0].is_a?(Requirement) ? inputs[0] : new(*inputs)

    def self.parse(text)
      found = text.to_s.match(/\A\s*(=|!=|>=|<=|>|<|~>)?\s*(#{Version::VERSION_PATTERN})\s*\z/)
      raise BadRequirementError, "Illformed requirement [#{text.inspect}]" unless found

      [found[1] || '=', Version.new(found[2])]
    end

    def initialize(*texts)
      texts = texts.flatten.compact.uniq
      @requirements = (texts.empty? ? ['>= 0'] : texts).map { |text| Requirement.parse(text) }
    end

    def satisfied_by?(version)
      raise ArgumentError, "Need a Gem::Version: #{version.inspect}" unless version.is_a?(Version)

      @requirements.all? do |operator, bound|
        next version >= bound && version.release < bound.bump if operator == '~>'

        version.public_send(operator == '=' ? '==' : operator, bound)
      end
    end

    def as_list = @requirements.map { |pair| pair.join(' ') }
    def to_s = as_list.join(', ')
    def none? = as_list == ['>= 0']
    def prerelease? = @requirements.any? { |_, bound| bound.prerelease? }
    def ==(other) = other.is_a?(Requirement) && as_list.sort == other.as_list.sort

    alias === satisfied_by?
    alias =~ satisfied_by?
  end

  class Dependency
    attr_reader :name, :requirement

    def initialize(name, *requirements)
      @name = name
      @requirement = Requirement.create(*requirements)
    end

    def match?(name, version) = @name === name && @requirement.satisfied_by?(Version.new(version))
  end
end
