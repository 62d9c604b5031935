"""What tasks do on the controller, before or instead of running a module."""
