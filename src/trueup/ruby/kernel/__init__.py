"""The methods of Ruby's object model, and of the classes that reach the outside world."""
