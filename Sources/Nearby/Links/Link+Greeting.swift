import NearbySystem

extension Link {
  /// Waits for the handshake to end.
  var provenID: DeviceID {
    get async throws { try await wait { $0.provenID } }
  }

  /// Sends a hello with the features that this link has. One within a machine has no better path to move to.
  func sayHello(_ hello: Hello) {
    var hello = hello
    if !isLoopback { hello.features.insert(.moving) }
    if address.socketAddress == nil { hello.features.insert(.raising) }
    send(.hello(hello))
  }

  /// Waits for the peer's hello, after which errors call the peer by its name.
  func receiveHello() async throws -> (peer: Peer, hello: Hello) {
    try await wait { state in
      guard let id = state.provenID, case .hello(let hello)? = state.earlyFrames.popFirst() else {
        return nil
      }
      state.multiplexer.peerName = hello.name
      return (hello.peer(provenAs: id), hello)
    }
  }

  /// Waits for the frame that follows the dialer's hello, which the link's stage ensures is an invite.
  func receiveInvite() async throws -> Invite {
    try await wait { state in
      guard case .invite(let invite)? = state.earlyFrames.popFirst() else { return nil }
      return invite
    }
  }

  /// Gives the link `limit` from now to become open, whatever arrives meanwhile. Nil is no limit.
  func allow(_ limit: Duration?) {
    update { state in
      state.deadline = limit.map { ProgressDeadline(patience: $0, now: .now) }
      state.greetingCredit = 0
    }
  }

  /// Bytes that only the two ends can compute.
  func exportSecret(label: String, context: [UInt8] = [], count: Int) throws -> [UInt8] {
    try update { state in
      if let ending = state.multiplexer.ending { throw ending }
      return try state.transport!.tls.exportSecret(label: label, context: context, count: count)
    }
  }
}
