# Enough to find out whether something listens on a port, which is what modules' validators do.
class TCPSocket
  include Trueup::Partial

  def self.open(...)
    socket = new(...)
    block_given? ? yield(socket) : socket
  end

  def initialize(host, port, connect_timeout: 60)
    Trueup::Node.knock(host, port.to_i, connect_timeout)
  end

  def close; end
end
