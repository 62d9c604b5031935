module Puppet::Pops::PuppetStack
  def self.top_of_stack
    Trueup::Compile.location
  end

  def self.stacktrace
    [top_of_stack].reject(&:empty?)
  end
end
