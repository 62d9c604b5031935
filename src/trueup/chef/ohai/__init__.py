"""The automatic attributes, in the shapes that Ohai gives them."""
