"""Small cases of Puppet code, each with real Puppet's answer. See tests/puppet/cases/README.md."""
