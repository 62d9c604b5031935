# `package` as a module's provider sees it. The engine's own providers do not use this.
Puppet::Type.newtype(:package, built_in: true) do
  {
    installable: [:install], uninstallable: [:uninstall], upgradeable: %i[update latest], purgeable: [:purge],
    reinstallable: [:reinstall], holdable: %i[hold unhold], versionable: nil, version_ranges: nil, targetable: nil,
    install_options: nil, uninstall_options: nil, install_only: nil, virtual_packages: nil, disableable: nil
  }.each { |name, methods| feature(name, '', methods: methods) }

  newparam(:name, namevar: true)
  providify

  ensurable do
    newvalue(:present) { provider.install }
    newvalue(:absent) { provider.uninstall }
    newvalue(:purged, required_features: :purgeable) { provider.purge }
    newvalue(:latest, required_features: :upgradeable) { provider.update }
    newvalue(/./, required_features: :versionable) { provider.install }
    aliasvalue(:installed, :present)
    defaultto :present

    def retrieve = provider.properties[:ensure]

    def insync?(current)
      is_absent = %i[absent purged].include?(current)
      case should
      when :present then !is_absent
      when :absent then is_absent
      when :latest then !is_absent && Array(current).include?(provider.latest)
      else Array(current).include?(should) || (provider.respond_to?(:insync?) && provider.insync?(current))
      end
    end
  end

  newproperty(:mark, required_features: :holdable) do
    newvalue(:hold) { provider.hold }
    newvalue(:none) { provider.unhold }

    def retrieve = provider.properties[:mark]
  end

  %i[allow_virtual allowcdrom enable_only install_only].each { |name| newparam(name, boolean: true) }
  (Trueup::Compile.load_type('package').first.map(&:to_sym) - allattrs).each { |name| newparam(name) }

  def present?(current) = !%i[absent purged].include?(current[:ensure])
end
