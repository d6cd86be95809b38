import Nearby
import NearbySystem

/// From a new connection to the point where the sender introduces its files. Each step takes only its own frame.
extension Channel {
  /// The sender's side.
  static func dial(over frames: FrameSocket, as name: String) async throws -> Channel {
    let greeting = Greeting(frames: frames)
    let request = OfflineFrame.request(endpointID: EndpointID.random(), EndpointInfo(name: name))
    let handshake = try Handshake.Client()
    try await frames.write(request.encoded.bytes)
    try await frames.write(handshake.opening)
    let keys = try handshake.keys(after: await greeting.read())
    try await frames.write(handshake.finish)
    return try await greeting.finish(sealing: keys.client, opening: keys.server, pin: keys.pin)
  }

  /// The receiver's side, which also reads the introduction.
  ///
  /// - Parameter beforePIN: Awaited before the sender is given what it needs to learn the PIN.
  static func answer(
    over frames: FrameSocket, beforePIN: (_ deadline: ContinuousClock.Instant) async throws -> Void
  )
    async throws -> (channel: Channel, sender: EndpointInfo, introduction: Introduction)
  {
    let greeting = Greeting(frames: frames)
    guard case .request(_, let sender) = try await greeting.read().readingMessage(OfflineFrame.init) else {
      throw MalformedData.outOfTurn
    }
    let handshake: Handshake.Server
    do {
      handshake = try Handshake.Server(answering: await greeting.read())
    } catch let alert as Handshake.Alert {
      try await frames.write(alert.encoded)
      throw MalformedData("its handshake has an unknown \(alert.reason)")
    }
    try await beforePIN(greeting.deadline)
    try await frames.write(handshake.reply)
    let keys = try handshake.keys(after: await greeting.read())
    let channel = try await greeting.finish(sealing: keys.server, opening: keys.client, pin: keys.pin)
    guard case .introduction(let introduction) = try await greeting.message(on: channel) else {
      throw MalformedData.outOfTurn
    }
    return (channel, sender, introduction)
  }
}

extension MalformedData {
  static let outOfTurn: MalformedData = MalformedData("it sent a frame out of its turn")
}

private struct Greeting {
  let frames: FrameSocket
  let deadline: ContinuousClock.Instant = .now + QuickShareLimits.greetingTime

  func read() async throws -> [UInt8] {
    guard let frame = try await frames.read(upTo: QuickShareLimits.clearFrameBytes, by: deadline) else {
      throw LinkFault.closed
    }
    return Array(frame)
  }

  func finish(sealing: SessionKeys.Pair, opening: SessionKeys.Pair, pin: ComparisonCode) async throws
    -> Channel
  {
    try await frames.write(OfflineFrame.response(accepts: true, knowsSafeDisconnection: true).encoded.bytes)
    guard case .response(let accepts, let isSafe) = try await read().readingMessage(OfflineFrame.init) else {
      throw MalformedData.outOfTurn
    }
    guard accepts else { throw LinkFault(reason: "it refused the connection") }
    let channel = try Channel(
      over: frames, sealing: sealing, opening: opening, pin: pin, disconnectsSafely: isSafe)
    for step in [SharingFrame.pairedKeyEncryption, .pairedKeyResult] {
      try await channel.send(step)
      guard try await message(on: channel) == step else { throw MalformedData.outOfTurn }
    }
    return channel
  }

  func message(on channel: Channel) async throws -> SharingFrame {
    while true {
      switch try await channel.next(by: deadline) {
      // Samsung's sender says yes to its own offer.
      case .message(.response(.accept)): continue
      case .message(.cancel), .message(.response), .end: throw LinkFault(reason: "it gave up at the start")
      case .message(let frame): return frame
      case .content: throw MalformedData("it sent contents before any offer")
      }
    }
  }
}
