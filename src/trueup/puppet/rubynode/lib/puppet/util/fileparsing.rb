# Reads a file's lines as records by the kinds of line that a provider declares, and writes them back.
module Puppet::Util::FileParsing
  # One kind of line. Its hooks are methods, because modules' blocks call its other methods.
  class FileRecord
    include Puppet::Util

    HOOKS = %i[post_parse pre_gen to_line].freeze

    attr_accessor :name, :type, :absent, :joiner, :rts, :separator, :rollup, :match, :block_eval
    attr_reader :fields, :optional

    HOOKS.each { |hook| define_method("#{hook}=") { |code| define_singleton_method(hook, &code) } }

    def initialize(type, **options, &block)
      settings = { type: type, absent: '', separator: /\s+/, joiner: ' ', optional: [], rollup: true }
      settings.merge(options.compact).each { |option, value| send("#{option}=", value) }
      return unless block

      block_eval == :instance ? instance_eval(&block) : define_singleton_method(block_eval || :process, &block)
    end

    def text? = type == :text

    def fields=(names)
      @fields = names.map(&:to_sym)
    end

    def optional=(names)
      @optional = names.map(&:to_sym)
    end

    # Nil if the line is not of this kind.
    def record_in(line)
      return (line.match?(match) ? { line: line } : nil) if text?
      return process(line.dup) if respond_to?(:process)

      match ? matched_fields(line) : separated_fields(line)
    end

    def line_for(record)
      record = record.dup.tap { |copy| pre_gen(copy) } if respond_to?(:pre_gen)
      return record[:line] if text?
      return to_line(record) if respond_to?(:to_line)

      rts ? join(record).sub(rts == true ? /\s+$/ : rts, '') : join(record)
    end

    def join(record)
      parts = fields.filter_map do |field|
        next record[field].to_s unless [nil, :absent, [:absent]].include?(record[field])
        raise ArgumentError, "the field '#{field}' needs a value" unless optional.include?(field)

        absent
      end
      parts.join(joiner)
    end

    private

    def matched_fields(line)
      found = match.match(line) or return
      fields.zip(found.captures).to_h { |field, value| [field, value == absent ? :absent : value] }
    end

    def separated_fields(line)
      values = line.split(separator == ' ' ? / / : separator)
      values[(fields.size - 1)..] = values.drop(fields.size - 1).join(joiner) if rollup && values.size > fields.size
      fields.zip(values).to_h { |field, value| [field, value.nil? || value == absent ? :absent : value] }
    end
  end

  attr_writer :line_separator, :trailing_separator

  def line_separator = @line_separator || "\n"
  def trailing_separator = @trailing_separator != false
  def record_line(name, options, &block) = add_kind(name, FileRecord.new(:record, **options, &block))
  def text_line(name, options, &block) = add_kind(name, FileRecord.new(:text, **options, &block))
  def record_type(name) = line_kinds[name.to_sym]
  def records? = line_kinds.any?
  def clear_records = line_kinds.clear
  def fields(name) = record_type(name)&.fields&.dup
  def valid_attr?(name, attribute) = attribute.to_sym == :ensure || !!fields(name)&.include?(attribute.to_sym)
  def lines(text) = text.split(line_separator)

  def parse(text)
    lines(text).each_with_index.map do |line, index|
      parse_line(line) or raise Puppet::ResourceError, "line #{index + 1} of #{@target || 'the file'} cannot be parsed"
    end
  end

  def parse_line(line)
    line_kinds.each_value do |kind|
      record = send("handle_#{kind.type}_line", line, kind) or next
      kind.post_parse(record) if kind.respond_to?(:post_parse)
      return record
    end
    nil
  end

  def handle_record_line(line, kind)
    record = kind.record_in(line)
    record.merge!(record_type: kind.name) if record
  end
  alias handle_text_line handle_record_line

  def to_line(record)
    kind = record_type(record[:record_type])
    raise ArgumentError, "there is no kind of line named #{record[:record_type]}" unless kind

    kind.line_for(record)
  end

  def to_file(records)
    records.map { |record| to_line(record) }.join(line_separator) + (trailing_separator ? line_separator : '')
  end

  private

  def line_kinds
    @record_types ||= {}
  end

  def add_kind(name, kind)
    kind.name = name.to_sym
    line_kinds[kind.name] = kind
  end
end
