"""The helpers and classes that cookbooks call. Those written in Ruby are in `chef/lib`."""
