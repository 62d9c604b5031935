# Arrays, hashes and strings are laid out as Ruby lays them out. Any other value stays on one line.
class PP
  class << self
    def pp(value, output = $stdout, width = 79) = output << "#{laid_out(value, width, 0, 0)}\n"

    private

    # The value starts at `column`, and `trailing` characters will follow it on its last line.
    def laid_out(value, width, column, trailing)
      flat = one_line(value)
      return flat if column + flat.size + trailing <= width

      case value
      when Array then listed('[]', value, column, trailing) { laid_out(_1, width, column + 1, _2) }
      when Hash then listed('{}', value.to_a, column, trailing) { pair(*_1, width, column + 1, _2) }
      when String then value.empty? ? flat : value.lines.map(&:inspect).join(" +\n#{' ' * column}")
      else flat
      end
    end

    def one_line(value)
      case value
      when Array then "[#{value.map { one_line(_1) }.join(', ')}]"
      when Hash then "{#{value.map { |key, item| "#{one_line(key)}=>#{one_line(item)}" }.join(', ')}}"
      when String then value.empty? ? '""' : value.lines.map(&:inspect).join(' + ')
      else value.inspect
      end
    end

    def listed(brackets, items, column, trailing)
      lines = items.each_with_index.map { |item, index| yield item, index == items.size - 1 ? trailing + 1 : 1 }
      "#{brackets[0]}#{lines.join(",\n#{' ' * (column + 1)}")}#{brackets[1]}"
    end

    def pair(key, value, width, column, trailing)
      flat = "#{one_line(key)}=>#{one_line(value)}"
      return flat if column + flat.size + trailing <= width

      "#{one_line(key)}=>\n#{' ' * (column + 1)}#{laid_out(value, width, column + 1, trailing)}"
    end
  end
end
