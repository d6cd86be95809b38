import NearbySystem

extension Link {
  /// The bytes a second that a trial carries to the peer: the rate of the last of some bursts that double.
  func measure() async throws -> Double {
    let filler = [UInt8](repeating: 0, count: Limits.blockSize)
    var size = Limits.trialBurst.lowerBound
    while true {
      let start = ContinuousClock.now
      for _ in 0..<size / filler.count {
        try await wait { state -> Void? in
          filler.withUnsafeBytes { state.write(FrameHeader(.filler, length: $0.count), payload: $0) }
            ? () : nil
        }
      }
      _ = try await ping()
      let time = start.duration(to: .now)
      if time >= Limits.pathSample || size >= Limits.trialBurst.upperBound {
        return Double(size) / (time / .seconds(1))
      }
      size *= 2
    }
  }
}

/// What a link's pipe was doing at one moment.
struct PathSample {
  let time: ContinuousClock.Instant = .now
  let route: LinkRoute
  let progress: LinkProgress
  let receivedCount: Int64
  let isStranded: Bool

  /// - Throws: The reason for the link's end.
  init(of link: Link) throws {
    (route, progress, receivedCount, isStranded) = try link.update { state in
      if let ending = state.multiplexer.ending { throw ending }
      let transport = state.transport!
      return (transport.route, transport.progress, transport.receivedCount, state.move.isStranded)
    }
  }

  /// The bytes that have been written and have not reached the other machine.
  var waitingCount: Int64 { progress.waitingCount }

  /// The bytes a second that have reached the other machine.
  func rate(since earlier: PathSample) -> Double {
    Double(progress.delivered - earlier.progress.delivered) / ((time - earlier.time) / .seconds(1))
  }

  /// Whether bytes have been waiting since `earlier`, and not a packet has got through either way.
  func isStuck(since earlier: PathSample) -> Bool {
    earlier.waitingCount > 0 && route == earlier.route && receivedCount == earlier.receivedCount
      && progress.bytesSent(since: earlier.progress) == 0
      && progress.receivedPackets == earlier.progress.receivedPackets
  }
}
