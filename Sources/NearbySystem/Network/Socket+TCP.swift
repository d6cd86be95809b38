import CLinux
import Glibc

extension Socket {
  /// A socket on every address, IPv4 and IPv6, or IPv4 alone where the system has no IPv6.
  ///
  /// Port 0 takes any free port. A TCP socket is left listening.
  package static func bound(_ transport: Transport, port: UInt16) throws(SystemError) -> Socket {
    let socket: Socket
    do {
      socket = try Socket(transport, .ipv6)
      try socket.setIPv6Only(false)
    } catch {
      guard error.code.rawValue == EAFNOSUPPORT else { throw error }
      return try Socket(transport, .ipv4).serving(transport, at: .any(.ipv4, port: port))
    }
    return try socket.serving(transport, at: .any(.ipv6, port: port))
  }

  /// A TCP socket that listens on one address alone.
  package static func listening(at address: SocketAddress) throws(SystemError) -> Socket {
    try Socket(.tcp, address.family).serving(.tcp, at: address)
  }

  /// Starts a connection. A failure may instead come from the first `send` or `receive`.
  package static func connecting(to address: SocketAddress) throws(SystemError) -> Socket {
    let socket = try Socket(.tcp, address.family)
    do {
      try checked("connect") {
        address.withSockaddr(for: socket.family) { Glibc.connect(socket.descriptor.raw, $0, $1) }
      }
    } catch {
      guard error.code == .inProgress else { throw error }
    }
    return socket
  }

  /// The next waiting connection, or nil when there is none.
  package func accept() throws(SystemError) -> (socket: Socket, address: SocketAddress)? {
    while true {
      do {
        let (number, address) = try SocketAddress.filled(by: "accept") {
          clinux_accept(descriptor.raw, $0, $1)
        }
        let socket = Socket(Descriptor(owning: number), family: family)
        if let address { return (socket, address) }
      } catch {
        if error.code == .wouldBlock { return nil }
        guard error.code.rawValue == ECONNABORTED else { throw error }
      }
    }
  }

  /// Sends small writes at once, and takes no more while `unsentLimit` bytes wait in the kernel.
  package func favourLatency(unsentLimit: Int) throws(SystemError) {
    try setOption(Int32(IPPROTO_TCP), TCP_NODELAY, to: 1 as Int32)
    try setOption(Int32(IPPROTO_TCP), TCP_NOTSENT_LOWAT, to: Int32(unsentLimit))
  }

  /// Whether closing it, also by the end of the process, resets the connection.
  package func setResetsOnClose(_ isOn: Bool) throws(SystemError) {
    try setOption(SOL_SOCKET, SO_LINGER, to: linger(l_onoff: isOn ? 1 : 0, l_linger: 0))
  }

  /// Sends what fits, without SIGPIPE. Returns nil when nothing does.
  package func send(_ bytes: UnsafeRawBufferPointer) throws(SystemError) -> Int? {
    try descriptor.send(bytes)
  }

  /// Reads what has arrived. Returns nil when nothing has, and 0 at the end of a connection.
  package func receive(into buffer: UnsafeMutableRawBufferPointer) throws(SystemError) -> Int? {
    try descriptor.receive(into: buffer)
  }

  /// Waits for the next byte, and leaves it to be read. Nil at the end of the connection.
  package func peek() async throws -> UInt8? {
    var byte: UInt8 = 0
    while true {
      try await Poller.wait(for: .readable, on: descriptor)
      do {
        return try checked("recv", { recv(descriptor.raw, &byte, 1, Int32(MSG_PEEK)) }) == 1 ? byte : nil
      } catch {
        guard error.code == .wouldBlock else { throw error }
      }
    }
  }

  /// The bytes that `send` took and the other end has not acknowledged.
  package var unacknowledgedCount: Int { Int(clinux_unacknowledged_count(descriptor.raw)) }

  /// The data packets that have come, and those that the other end has acknowledged, in order or not.
  package var packetCounts: (received: UInt32, acknowledged: UInt32) {
    var (received, acknowledged): (UInt32, UInt32) = (0, 0)
    clinux_count_packets(descriptor.raw, &received, &acknowledged)
    return (received, acknowledged)
  }

  /// Tells the other end that nothing more will be sent.
  package func finishSending() { descriptor.finishSending() }

  /// Sends one datagram if there is room for it. Like any datagram, it may be lost without a word.
  package func offer(datagram bytes: [UInt8], to address: SocketAddress) {
    _ = try? checked("sendto") {
      address.withSockaddr(for: family) { sendto(descriptor.raw, bytes, bytes.count, 0, $0, $1) }
    }
  }

  private func serving(_ transport: Transport, at address: SocketAddress) throws(SystemError) -> Socket {
    // For TCP this only lets a restart take the port of connections that are still closing.
    if transport == .tcp { try allowAddressReuse() }
    try bind(to: address)
    if transport == .tcp { try checked("listen") { listen(descriptor.raw, SOMAXCONN) } }
    return self
  }
}
