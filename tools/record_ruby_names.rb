# Prints src/trueup/ruby/real_ruby.txt: the libraries, constants and methods of the Ruby that runs it.
require 'rbconfig'

LOADED = %w[
  base64 cgi csv date delegate digest digest/md5 digest/sha1 digest/sha2 erb etc fileutils find forwardable
  ipaddr json logger monitor net/http open3 openssl ostruct pathname pp resolv securerandom set shellwords
  singleton socket stringio strscan tempfile time timeout tmpdir uri yaml zlib
].freeze
NESTED = %w[
  CGI::Util Digest::Base Digest::Class Digest::Instance ERB::Util Enumerator::Lazy File::Constants
  File::Stat Gem::Dependency Gem::Requirement Gem::Specification Gem::Version OpenSSL::Cipher
  OpenSSL::Digest OpenSSL::HMAC OpenSSL::KDF OpenSSL::PKCS5 OpenSSL::Random Process::Status Process::Waiter
  Random::Formatter Resolv::IPv4 Resolv::IPv6 Thread::Mutex URI::Generic URI::HTTP URI::RFC2396_Parser
].freeze
OWN = %i[LOADED NESTED OWN].freeze

bundled = %w[base64 bigdecimal csv getoptlong matrix net-ftp net-smtp observer prime rexml syslog]
folders = RbConfig::CONFIG.values_at('rubylibdir', 'rubyarchdir') +
          bundled.flat_map do |gem|
            Gem::Specification.find_all_by_name(gem).flat_map(&:full_require_paths)
          end
libraries = folders.flat_map { |folder| Dir.glob('{*,*/*}.{rb,so}', base: folder) }
                   .map { |file| file.sub(/\.\w+\z/, '') }
                   .grep_v(%r{\A(bundler|irb|rdoc|reline|prism|enc|ruby_vm|did_you_mean|syntax_suggest)/})
LOADED.each { |library| require library }

constants = Object.constants - OWN
rows = { 'Kernel libraries' => libraries.uniq }
(constants.map(&:to_s).sort + NESTED).each do |name|
  mod = (Object.const_get(name) unless Object.autoload?(name))
  next unless mod.is_a?(Module)

  # An ancestor's methods count as the module's own, unless the evaluator has that ancestor too.
  parent = mod.is_a?(Class) && mod.superclass
  parent = Object if [Digest::Class, Thread].include?(parent)
  shared = [parent, Enumerable, Comparable].select { |other| other && mod < other }
  rows["#{name} public"] = mod.instance_methods - shared.flat_map(&:instance_methods)
  rows["#{name} private"] = mod.private_instance_methods(false) if [Kernel, Module, Object].include?(mod)
  rows["#{name} singleton"] = mod.singleton_methods - (parent ? parent.singleton_methods : [])
  rows["#{name} constants"] = mod == Object ? constants : mod.constants(false) unless mod == BasicObject
end
rows['Object public'] -= Kernel.instance_methods
rows['ENV public'] = ENV.singleton_methods(false)
rows.each { |key, names| puts "#{key}\t#{names.map(&:to_s).sort.join(' ')}" unless names.empty? }
