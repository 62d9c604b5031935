class << Trueup::Runtime
  def which(program) = Trueup::Node.which(program)
  def run_mode = Trueup::Runtime::RunMode.new(:agent)
end
