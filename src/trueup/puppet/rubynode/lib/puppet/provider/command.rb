# A program that is looked for anew at each call, since the run may only just have installed it.
Puppet::Provider::Command = Struct.new(:name, :executable, :resolver, :executor, :options) do
  def execute(*arguments)
    path = resolver.which(executable) or raise Puppet::MissingCommand, "the command #{executable} is missing"
    executor.execute([path, *arguments], options || {})
  end
end
