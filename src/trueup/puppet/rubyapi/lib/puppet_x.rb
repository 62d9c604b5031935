# The namespace under which modules keep their shared code.
module PuppetX
end
