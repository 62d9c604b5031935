"""What a change of code would do to each node. It knows nothing of servers."""
