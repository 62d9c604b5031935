"""The classes and methods that recipes and custom resources are written with."""
