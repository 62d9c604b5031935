module Puppet::Parser::Files
  def self.find_template(name, _environment)
    Trueup::Compile.module_file(name, 'templates')
  end

  def self.find_file(name, _environment)
    Trueup::Compile.module_file(name, 'files')
  end
end
