# Rows as arrays. Headers and converters are not supported.
class CSV
  class MalformedCSVError < RuntimeError; end

  class << self
    def parse_line(text, **options) = parse(text, **options).first
    def read(path, **options) = parse(File.read(path), **options)
    def foreach(path, **options, &block) = read(path, **options).each(&block)

    def parse(text, col_sep: ',', skip_blanks: false, **others, &block)
      refuse(others)
      scanner = StringScanner.new(text)
      rows = []
      rows << row(scanner, Regexp.escape(col_sep), rows.size + 1) until scanner.eos?
      rows.reject!(&:empty?) if skip_blanks
      block ? rows.each(&block).then { nil } : rows
    end

    def generate(**options)
      rows = []
      yield rows
      rows.map { |fields| generate_line(fields, **options) }.join
    end

    def generate_line(fields, col_sep: ',', row_sep: "\n", force_quotes: false, **others)
      refuse(others)
      written = fields.map do |field|
        text = field.to_s
        is_plain = field.nil? || !(text.empty? || text.include?(col_sep) || text.match?(/["\r\n]/))
        is_plain && !force_quotes ? text : %("#{text.gsub('"', '""')}")
      end
      written.join(col_sep) + row_sep
    end

    alias readlines read

    private

    def refuse(options)
      options.each { |name, value| __unsupported__("the CSV option :#{name}") if value }
    end

    def row(scanner, separator, number)
      fields = []
      loop do
        quoted = scanner.scan(/"(?:[^"]|"")*+"/)
        fields << (quoted ? quoted[1...-1].gsub('""', '"') : scanner.scan(/(?:(?!#{separator})[^"\r\n])+/))
        return fields == [nil] ? [] : fields if scanner.scan(/\r?\n|\z/)
        raise MalformedCSVError, "Illegal quoting in line #{number}." unless scanner.scan(/#{separator}/)
      end
    end
  end
end

class Array
  def to_csv(**options) = CSV.generate_line(self, **options)
end

class String
  def parse_csv(**options) = CSV.parse_line(self, **options)
end
