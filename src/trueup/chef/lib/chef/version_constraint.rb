class Chef
  # A cookbook's version: two or three numbers.
  class Version
    include Comparable
    attr_reader :major, :minor, :patch

    def initialize(text = '')
      refuse(text) unless text.to_s.match?(form)
      @major, @minor, @patch = (text.to_s.split('.').map(&:to_i) + [0, 0]).first(3)
    end

    def numbers = [major, minor, patch]
    def <=>(other) = other.is_a?(Version) ? numbers <=> other.numbers : nil
    def eql?(other) = self == other
    def hash = numbers.hash
    def to_s = numbers.join('.')
    alias inspect to_s

    private

    def form = /\A\d+(\.\d+){1,2}\z/
    def refuse(text) = raise(Exceptions::InvalidCookbookVersion, "'#{text}' is not a version such as 1.2 or 1.2.3")

    # A platform's version may be a single number.
    class Platform < Version
      private

      def form = /\A\d+(\.\d+){0,2}\z/
      def refuse(text) = raise(Exceptions::InvalidPlatformVersion, "'#{text}' is not a version such as 12 or 22.04")
    end
  end

  class VersionConstraint
    DEFAULT_CONSTRAINT = '>= 0.0.0'
    VERSION_CLASS = Version
    attr_reader :op, :version

    def initialize(given = nil)
      texts = Array(given)
      parts = /\A(<=?|>=?|=|~>)? *(\d\S*)\z/.match(texts.first || DEFAULT_CONSTRAINT) if texts.size < 2
      raise Exceptions::InvalidVersionConstraint, "#{given.inspect} is not one constraint such as '>= 1.2'" unless parts

      @op, @written = parts[1] || '=', parts[2]
      @version = self.class::VERSION_CLASS.new(@written)
    end

    def include?(candidate)
      other = self.class::VERSION_CLASS.new(candidate.respond_to?(:version) ? candidate.version : candidate)
      return other.public_send(op == '=' ? '==' : op, version) unless op == '~>'

      fixed = [@written.count('.'), 1].max
      other >= version && other.numbers.first(fixed) == version.numbers.first(fixed)
    end

    def ==(other) = other.instance_of?(self.class) && [op, version] == [other.op, other.version]
    alias eql? ==
    def to_s = "#{op} #{@written}"
    def inspect = "(#{self})"

    class Platform < VersionConstraint
      VERSION_CLASS = Version::Platform
    end
  end
end
