# Enough to find out whether something listens on a port, which is what validators and guards do.
class TCPSocket
  include Trueup::Network

  def self.open(...)
    socket = new(...)
    block_given? ? yield(socket) : socket
  end

  def initialize(host, port, connect_timeout: 60)
    Trueup::Network.knock(host, port.to_i, connect_timeout)
  end

  def close; end

  # Kernel has these too, with another meaning.
  %i[puts print printf gets readline readlines send].each { |name| define_method(name) { |*| method_missing(name) } }
end
