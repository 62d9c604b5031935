"""The Puppet that modules' Ruby sees: templates, functions and types."""
