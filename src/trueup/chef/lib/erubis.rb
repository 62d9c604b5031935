# As much of Erubis as cookbooks use. The dialect itself is in the compiler.
module Erubis
  class Context
    def initialize(variables = nil)
      variables&.each { |name, value| self[name] = value }
    end

    def [](name) = instance_variable_get("@#{name}")

    def []=(name, value)
      instance_variable_set("@#{name}", value)
    end

    def keys = instance_variables.map { |name| name.to_s.delete_prefix('@') }
  end

  class Eruby
    def initialize(text, filename: nil)
      @template = ERB.new(text, trim_mode: 'erubis')
      @template.filename = filename || '(erubis)'
    end

    def result(scope = nil) = scope.is_a?(Hash) ? @template.result_with_hash(scope) : @template.result(scope)

    def evaluate(context = {})
      context = Context.new(context) if context.is_a?(Hash)
      @template.result(context.instance_eval { binding })
    end
  end
end
