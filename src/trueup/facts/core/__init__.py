"""The core facts, with the names and shapes that Facter 4 gives them."""
