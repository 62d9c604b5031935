# Edits a file's lines in memory. `write_file` saves them, and keeps what was there as FILE.old.
class Chef::Util::FileEdit
  def initialize(path)
    raise ArgumentError, "there is no file #{path} to edit" unless File.exist?(path)

    @path = path
    @lines = File.readlines(path)
    @unwritten = @edited = false
  end

  def search_file_replace_line(pattern, line) = edit(pattern) { line }
  def search_file_replace(pattern, text) = edit(pattern) { |old| old.gsub(pattern, text) }
  def search_file_delete_line(pattern) = edit(pattern) { [] }
  def search_file_delete(pattern) = search_file_replace(pattern, '')
  def insert_line_after_match(pattern, line) = edit(pattern) { |old| [old, line] }

  def insert_line_if_no_match(pattern, line)
    return @unwritten if @lines.any? { |old| old.match?(pattern) }

    @lines << line
    @unwritten = true
  end

  def unwritten_changes? = @unwritten
  def file_edited? = @edited

  def write_file
    return false unless @unwritten

    FileUtils.cp(@path, "#{@path}.old", preserve: true)
    File.write(@path, @lines.map { |line| line.end_with?("\n") ? line : "#{line}\n" }.join)
    @edited = true
    @unwritten = false
  end

  private

  # The block gives the line or lines that take the place of each one that matches.
  def edit(pattern)
    @lines = @lines.flat_map do |line|
      next line unless line.match?(pattern)

      @unwritten = true
      yield line
    end
    @unwritten
  end
end
