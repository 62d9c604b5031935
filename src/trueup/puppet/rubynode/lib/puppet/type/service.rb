# `service` as a module's provider sees it, and the two plain providers that those inherit from.
Puppet::Type.newtype(:service, built_in: true) do
  {
    refreshable: [:restart], enableable: %i[enable disable enabled?], maskable: [:mask], controllable: nil, flaggable: nil
  }.each { |name, methods| feature(name, '', methods: methods) }

  newparam(:name, namevar: true)
  providify

  newproperty(:ensure) do
    newvalue(:stopped) { provider.stop }
    newvalue(:running, invalidate_refreshes: true) { provider.start }

    def retrieve = provider.status

    # A change of `ensure` is the only one that the engine then asks for.
    def sync
      enable = resource.property(:enable)
      enable.sync if enable && !enable.safe_insync?(enable.retrieve)
      super
    end
  end

  newproperty(:enable, required_features: :enableable) do
    newvalue(:true) { provider.enable }
    newvalue(:false) { provider.disable }
    newvalue(:mask, required_features: :maskable) { provider.mask }

    def retrieve = provider.enabled?
  end

  %i[hasstatus hasrestart].each { |name| newparam(name) { newvalues(:true, :false) } }
  newparam(:pattern) { defaultto { resource[:binary] || resource[:name] } }
  (Trueup::Compile.load_type('service').first.map(&:to_sym) - allattrs).each { |name| newparam(name) }

  def refresh
    provider.restart if provider.status == :running
  end

  provide(:service) do
    def self.instances = []

    def restart
      return ucommand(:restart) if @resource[:restart] || restartcmd

      stop
      start
    end

    def restartcmd = nil

    # The resource's own command for the action, or else the provider's.
    def ucommand(action, failonfail = true)
      service_execute(action, @resource[action] ? [@resource[action]] : send("#{action}cmd"), failonfail)
    end

    def service_execute(_action, command, failonfail = true, squelch = false, combine = true)
      execute(command, failonfail: failonfail, squelch: squelch, combine: combine, override_locale: false)
    end
    alias_method :service_command, :ucommand
    alias_method :texecute, :service_execute
  end

  provide(:base, parent: :service) do
    def statuscmd = nil
    def stopcmd = nil
    def startcmd = @resource[:binary] || raise(Puppet::Error, "the service needs 'start' or 'binary'")
    def start = ucommand(:start)

    def getpid
      pattern = Regexp.new(@resource[:pattern])
      processes = execute(%w[ps -eo pid=,args=]).lines.map { |line| line.split(' ', 2) }
      processes.find { |_, command| pattern.match?(command) }&.first
    end

    def status
      is_running = @resource[:status] || statuscmd ? ucommand(:status, false).exitstatus.zero? : getpid
      is_running ? :running : :stopped
    end

    def stop
      @resource[:stop] || stopcmd ? ucommand(:stop) : getpid&.then { |pid| execute(['kill', pid]) }
    end
  end
end
