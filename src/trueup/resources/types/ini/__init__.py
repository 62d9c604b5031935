"""Settings in INI files, as the inifile module declares them."""
