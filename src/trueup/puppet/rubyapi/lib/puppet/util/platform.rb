module Puppet::Util::Platform
  %i[windows? solaris? jruby? fips_enabled?].each { |question| define_singleton_method(question) { false } }
end
