module RbConfig
  CONFIG = {
    'host_os' => 'linux-gnu',
    'target_os' => 'linux-gnu',
    'EXEEXT' => '',
    'ruby_version' => '3.3.0',
    'RUBY_PROGRAM_VERSION' => RUBY_VERSION,
    'MAJOR' => '3',
    'MINOR' => '3'
  }
  # No Ruby is installed, so there is no true answer about its folders and tools.
  CONFIG.default_proc = proc { |_, name| __unsupported__("RbConfig::CONFIG[#{name.inspect}]") }
end
