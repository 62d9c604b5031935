# What `self` is in a template. resources/templates.py finds and renders them.
require 'erubis'

class Chef
  module Mixin
    module Template
      module ChefContext; end

      class TemplateContext < Erubis::Context
        include ChefContext

        attr_reader :node, :cookbook_name, :recipe_name, :template_name, :template_path

        def self._for(resource, path, variables, helpers, renderer)
          known = { 'cookbook_name' => resource.cookbook_name, 'recipe_name' => resource.recipe_name,
                    'template_name' => File.basename(path), 'template_path' => path }
          context = new(known)
          _settled(variables || {}, resource).each { |name, value| context[name] = value }
          context[:node] = resource.node
          context._equip(helpers, renderer)
        end

        # A copy that the template may change, with each `lazy` evaluated.
        def self._settled(value, resource)
          case value
          when Chef::DelayedEvaluator then resource.instance_eval(&value)
          when Array then value.map { |item| _settled(item, resource) }
          when Hash
            copy = value.is_a?(Mash) ? Mash.new : {}
            value.each { |key, item| copy[key] = _settled(item, resource) }
            copy
          else value
          end
        end

        def _equip(helpers, renderer)
          @_helpers = helpers
          @_renderer = renderer
          helpers.each { |helper| extend helper }
          self
        end

        def render(name, options = {})
          variables = options[:variables] || keys.to_h { |key| [key, self[key]] }
          partial = TemplateContext.new(variables)._equip(@_helpers, @_renderer)
          partial[:node] ||= node
          @_renderer.call(partial, name, options.except(:variables))
        end

        def inspect = "the template #{template_name}"
      end
    end
  end
end
