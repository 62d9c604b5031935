module Puppet::Util::Execution
  class ProcessOutput < String
    attr_reader :exitstatus

    def initialize(text, exitstatus)
      super(text)
      @exitstatus = exitstatus
    end
  end

  def self.execute(command, options = { failonfail: true, combine: true })
    unknown = options.keys - %i[failonfail combine custom_environment cwd stdinfile sensitive override_locale]
    raise NotImplementedError, "trueup does not support execute's option #{unknown.first} here" if unknown.any?

    environment = options[:override_locale] == false ? {} : { 'LANG' => 'C', 'LC_ALL' => 'C' }
    (options[:custom_environment] || {}).each { |name, value| environment[name.to_s] = value }
    settings = { chdir: options[:cwd], stdin_data: options[:stdinfile] && File.read(options[:stdinfile]) }.compact
    words = [command].flatten.map(&:to_s)
    output, *, status = Open3.send(options[:combine] ? :capture2e : :capture3, environment, *words, **settings)
    status.__make_last__
    if options[:failonfail] && !status.success?
      shown = options[:sensitive] ? '[redacted]' : words.join(' ')
      raise Puppet::ExecutionFailure, "'#{shown}' returned #{status.exitstatus}: #{output.strip}"
    end
    ProcessOutput.new(output, status.exitstatus)
  end
end
