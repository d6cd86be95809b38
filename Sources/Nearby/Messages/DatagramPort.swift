import NearbySystem

/// A session's UDP socket, and the keys of each member that has one too.
final class DatagramPort: Sendable {
  private struct Correspondent {
    let peer: Peer
    var address: SocketAddress
    var channel: DatagramChannel
  }

  private struct State {
    var socket: Socket?
    var watch: Poller.Watch?
    var correspondents: [LinkID: Correspondent] = [:]
    var routes: [[UInt8]: LinkID] = [:]
  }

  let port: UInt16
  private let messages: MessageQueue
  private let state: Locked<State>

  init(deliveringTo messages: MessageQueue) throws {
    let socket = try Socket.bound(.udp, port: 0)
    self.messages = messages
    port = socket.localAddress?.port ?? 0
    state = Locked(State(socket: socket))
    try state.withLock {
      $0.watch = try Poller.watch(socket.descriptor, for: .readable) { _ in self.receiveSome() }
    }
  }

  func add(_ link: Link, to profile: MemberProfile) throws {
    guard var address = link.address.socketAddress else { return }
    let secret = try link.exportSecret(
      label: DatagramChannel.exporterLabel, count: DatagramChannel.secretSize)
    let channel = try DatagramChannel(secret: secret, role: link.role)
    address.port = profile.endpoints.datagramPort
    state.withLock { state in
      state.correspondents[link.id] = Correspondent(peer: profile.peer, address: address, channel: channel)
      state.routes[channel.incomingRoute] = link.id
    }
  }

  /// Follows a link that has moved to `host`.
  func redirect(_ link: LinkID, to host: PeerAddress) {
    state.withLock { state in
      guard var address = host.socketAddress, let port = state.correspondents[link]?.address.port else {
        return
      }
      address.port = port
      state.correspondents[link]?.address = address
    }
  }

  func remove(_ link: LinkID) {
    state.withLock { state in
      if let gone = state.correspondents.removeValue(forKey: link) {
        state.routes[gone.channel.incomingRoute] = nil
      }
    }
  }

  /// Sends an encoded message now, or drops it.
  func send(_ message: [UInt8], beside link: LinkID) throws {
    try state.withLock { state in
      guard let address = state.correspondents[link]?.address,
        let datagram = try state.correspondents[link]?.channel.seal(message)
      else { return }
      state.socket?.offer(datagram: datagram, to: address)
    }
  }

  func close() {
    state.withLock { state in
      state.watch?.cancel()
      state = State()
    }
  }

  private func receiveSome() {
    let buffer = BlockQueue.pool.take()
    defer { BlockQueue.pool.giveBack(buffer) }
    for _ in 0..<Limits.turnLength {
      var arrival: (body: MessageBody, peer: Peer)?
      let isDrained = state.withLock { state in
        // A longer datagram is cut here, and so fails to open.
        guard let count = try? state.socket?.receive(into: buffer.part(from: 0, upTo: Limits.datagramSize))
        else {
          return true
        }
        let datagram = UnsafeRawBufferPointer(buffer).part(from: 0, upTo: count)
        if let link = state.routes[DatagramChannel.route(of: datagram)],
          let peer = state.correspondents[link]?.peer
        {
          arrival = state.correspondents[link]?.channel.open(datagram).map { ($0, peer) }
        }
        return false
      }
      if isDrained { return }
      if let arrival { messages.add(unreliable: arrival.body, from: arrival.peer) }
    }
    state.withLock { $0.watch?.rearm() }
  }
}
