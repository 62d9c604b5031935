"""One module for each section of the console. Each lists its pages, and what can be done there."""
