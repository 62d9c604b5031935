module Mixlib
  # A command and, once it has run, its result.
  class ShellOut
    class Error < RuntimeError; end
    class ShellCommandFailed < Error; end
    class CommandTimeout < Error; end
    class InvalidCommandOption < Error; end
    Helper = Chef::Mixin::ShellOut

    DEFAULT_READ_TIMEOUT = 600
    OPTIONS = %w[cwd user group umask timeout returns input environment env login sensitive logger log_level log_tag
                 live_stream live_stdout live_stderr domain password elevated].freeze

    attr_accessor :cwd, :user, :group, :timeout, :input, :environment, :login, :sensitive, :valid_exit_codes,
                  :logger, :log_level, :log_tag, :live_stdout, :live_stderr, :domain, :password, :elevated
    attr_reader :command, :umask, :stdout, :stderr, :status, :execution_time
    alias env= environment=

    # What `shell_out` does: a known locale, a full PATH, and in an action the resource's own time limit.
    def self.run_for(caller, words)
      options = words.last.is_a?(Hash) ? words.pop.to_h { |name, value| [name.to_s, value] } : {}
      unless options.delete('default_env') == false
        given = options.delete('env') || options['environment'] || {}
        usual = %w[LC_ALL LANG LANGUAGE].to_h { |name| [name, Chef::Config[:internal_locale]] }
        options['environment'] = usual.merge('PATH' => ChefUtils.default_paths).merge(given)
      end
      if caller.is_a?(Chef::Provider) && caller.new_resource.respond_to?(:timeout)
        options['timeout'] ||= (caller.new_resource.timeout || 900).to_f
      end
      new(*words.flatten.compact.map(&:to_s), options).run_command
    end

    def initialize(*words)
      @stdout, @stderr, @environment, @valid_exit_codes, @timeout = +'', +'', {}, [0], DEFAULT_READ_TIMEOUT
      (words.last.is_a?(Hash) ? words.pop : {}).each do |name, value|
        raise InvalidCommandOption, "a command has no option '#{name}'" unless OPTIONS.include?(name.to_s)

        public_send("#{name}=", value)
      end
      raise InvalidCommandOption, "the option 'login' needs a user" if login && !user

      @command = words.size == 1 ? words.first : words
    end

    def umask=(mask)
      @umask = mask.is_a?(String) ? mask.oct : mask
    end

    def returns=(codes)
      @valid_exit_codes = Array(codes)
    end

    def live_stream = live_stdout

    def live_stream=(stream)
      @live_stdout = @live_stderr = stream
    end

    def run_command
      started = Time.now
      settings = { chdir: cwd, stdin_data: input, user: user, group: group, umask: umask,
                   timeout: (timeout || DEFAULT_READ_TIMEOUT).to_f }
      @status, @stdout, @stderr = Runner.run(Array(command).map(&:to_s), variables, settings)
      @execution_time = Time.now - started
      live_stdout << stdout if live_stdout
      live_stderr << stderr if live_stderr
      self
    rescue Errno::ETIMEDOUT
      raise CommandTimeout, "#{shown} did not finish within #{timeout} s"
    end

    def exitstatus = status&.exitstatus
    def error? = !Array(valid_exit_codes).include?(exitstatus)
    def inspect = "#<#{self.class} #{shown}>"

    def error!
      invalid!("#{shown} exited with #{exitstatus.inspect}, not #{Array(valid_exit_codes).join(' or ')}") if error?
    end

    def invalid!(reason = "#{shown} gave an unexpected result")
      raise ShellCommandFailed, [reason, format_for_exception].reject(&:empty?).join(': ')
    end

    def format_for_exception = sensitive ? '' : [stdout.strip, stderr.strip].reject(&:empty?).join("\n")

    private

    def shown = sensitive ? 'a sensitive command' : "`#{Array(command).join(' ')}`"

    def variables
      given = (environment || {}).to_h { |name, value| [name.to_s, value&.to_s] }
      return given unless login

      account = user.is_a?(Integer) ? Etc.getpwuid(user) : Etc.getpwnam(user.to_s)
      { 'HOME' => account.dir, 'SHELL' => account.shell, 'USER' => account.name, 'LOGNAME' => account.name }.merge(given)
    end
  end
end
