"""Runs modules' Ruby facts, types and providers on a node. `lib` adds to the Ruby that a compile sees."""
