"""The parts of Ruby's standard library that `require` can load."""
