"""Ruby's text formats and algorithms over plain Python values. Nothing here needs the evaluator."""
