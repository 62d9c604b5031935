"""The methods of Ruby's value classes: String, Array, Hash, numbers and their kin."""
