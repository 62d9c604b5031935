"""The Puppet dialect: its language, its data and the compiler of catalogs."""
