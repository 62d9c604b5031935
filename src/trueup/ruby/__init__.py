"""An embedded Ruby 3.3 evaluator, with ERB. Start at `interpreter.Interpreter`."""
