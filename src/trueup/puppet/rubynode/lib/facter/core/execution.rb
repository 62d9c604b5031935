module Facter::Core::Execution
  class ExecutionFailure < StandardError; end

  module_function

  def which(program) = Trueup::Node.which(program)
  def with_env(values, &block) = Puppet::Util.withenv(values, &block)
  def absolute_path?(path, platform = nil) = Puppet::Util.absolute_path?(path, platform)
  def exec(command) = execute(command, on_fail: nil)

  # The command line with its program's whole path, or nil if there is no such program.
  def expand_command(command)
    _, program, rest = command.match(/\A\s*(?:(["'])(.+?)\1|)(.*)\z/m).captures
    program, rest = rest.match(/\A(\S*)(.*)\z/m).captures unless program
    path = which(program)
    path && "#{path.match?(/\s/) ? "'#{path}'" : path}#{rest}"
  end

  # A program that runs and fails is no failure here: callers look at `$?`.
  def execute(command, options = {})
    line = options[:expand] == false ? command : expand_command(command)
    raise ExecutionFailure, "could not run '#{command}': command not found" unless line

    Timeout.timeout(options[:timeout] || options[:time_limit] || options[:limit]) do
      output, complaint, status = Open3.capture3({ 'LANG' => 'C', 'LC_ALL' => 'C' }, line)
      status.__make_last__
      Facter.debug("'#{command}' wrote to stderr: #{complaint.strip}") unless complaint.empty?
      output.strip
    end
  rescue ExecutionFailure, SystemCallError, Timeout::Error => e
    fallback = options.fetch(:on_fail, :raise)
    fallback == :raise ? raise(ExecutionFailure, e.message) : fallback
  end
end
