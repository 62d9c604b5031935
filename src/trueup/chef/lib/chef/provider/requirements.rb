# What a provider's `define_resource_requirements` asserts before its action runs.
class Chef::Provider::Requirements
  class Assertion
    def assertion(&test) = @test = test
    def failure_message(*error) = @error = error
    def block_action! = @blocks = true

    def whyrun(_assumption, &pretence)
      @assumed = true
      @pretence = pretence
    end

    # Whether the action may go on. Under noop, an assumption stands in for what is missing.
    def allows?(noop)
      return true if @test&.call

      if noop && @assumed
        @pretence&.call
      elsif @error
        raise(*@error)
      end
      !(noop && @blocks)
    end
  end

  def initialize(provider)
    @provider = provider
    @assertions = []
  end

  def assert(*actions, &block)
    @assertions << Assertion.new.tap(&block) if actions.intersect?([@provider.action, :all_actions])
  end

  def met? = @assertions.all? { |each| each.allows?(@provider.whyrun_mode?) }
end
