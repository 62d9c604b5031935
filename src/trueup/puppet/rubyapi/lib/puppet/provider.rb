# Types name it while they load. Providers themselves do not run in a compile.
class Puppet::Provider
end
