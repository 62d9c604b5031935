# On a node, commands may also run as another user. Modules match the wording of a failure, so it is Puppet's.
module Puppet::Util::Execution
  LOCALE = { 'LANG' => 'C', 'LC_ALL' => 'C', 'LANGUAGE' => nil }.freeze
  NO_USER = { 'HOME' => nil, 'USER' => nil, 'LOGNAME' => nil }.freeze

  class << self
    def execute(command, options = { failonfail: true, combine: true })
      words = [command].flatten.map(&:to_s)
      Trueup::Node.hiding_commands(options[:sensitive]) do |hidden|
        shown = hidden ? '[redacted]' : words.join(' ')
        Puppet.debug("running '#{shown}'")
        output, status = Trueup::Node.as_account(options[:uid], options[:gid]) { capture(words, options) }
        if options[:failonfail] && status != 0
          raise Puppet::ExecutionFailure, "Execution of '#{shown}' returned #{status}: #{output.strip}"
        end

        ProcessOutput.new(options[:squelch] ? '' : output, status)
      end
    end

    def execpipe(command, failonfail = true)
      line = command.respond_to?(:join) ? command.join(' ') : command
      output, status = Open3.capture2e(LOCALE, '/bin/sh', '-c', line)
      status.__make_last__
      result = yield StringIO.new(output)
      raise Puppet::ExecutionFailure, output if failonfail && !status.success?

      result
    end

    private

    def capture(words, options)
      directory = options[:cwd]
      raise ArgumentError, "the working directory #{directory} does not exist" if directory && !File.directory?(directory)

      settings = { chdir: directory, stdin_data: options[:stdinfile] && File.binread(options[:stdinfile]) }.compact
      begin
        capture = options[:combine] ? :capture2e : :capture3
        output, *, status = Open3.send(capture, environment(options), *words, **settings)
        status.__make_last__
        [output, status.exitstatus]
      rescue Errno::ENOENT => e
        [options[:combine] ? e.message : '', 1]
      end
    end

    def environment(options)
      own = (options[:custom_environment] || {}).to_h { |name, value| [name.to_s, value&.to_s] }
      NO_USER.merge(options[:override_locale] == false ? {} : LOCALE, own)
    end
  end
end
