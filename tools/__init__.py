"""Test equipment: throwaway hosts, and real Puppet to compare with."""
