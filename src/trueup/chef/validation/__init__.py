"""What `trueup validate` finds in cookbooks, without running any of their code."""
