import Nearby
import NearbySystem

/// Measures a session beside plain TCP, between two processes on loopback.
///
/// Run it with `swift run -c release message-bench`. It starts a copy of itself as the other end.
@main enum MessageBench {
  static let message: [UInt8] = [UInt8](repeating: 1, count: 64)
  static let chunkSize: Int = 256 << 10
  static let bulkSize: Int = 1 << 30
  private static let exchanges: Int = 5000
  private static let rounds: Int = 5

  static func main() async throws {
    let local = try LocalPeer(name: "bench")
    let ports = CommandLine.arguments.dropFirst().compactMap { UInt16($0) }
    try await withSession(local, options: SessionOptions(maximumPeers: 2)) { session in
      guard ports.isEmpty else { return try await serve(session, port: ports[0], plainPort: ports[1]) }
      try await withAdvertiser(
        local, serviceType: ServiceType("bench"), options: AdvertiserOptions(isVisible: false)
      ) {
        advertiser in
        let listener = try PlainTCP.Listener()
        let words = ["/proc/self/exe", "\(advertiser.port)", "\(listener.port)"]
        try ChildProcess(words.map { Array($0.utf8) }, output: .inherited).start()
        for await invitation in advertiser.invitations.prefix(1) {
          try await invitation.accept(into: session)
        }
        let plain = try await PlainTCP(accepting: listener)
        try await race(plain, against: Linked(session: session))
      }
    }
  }

  private static func serve(_ session: Session, port: UInt16, plainPort: UInt16) async throws {
    let events = session.events
    try await session.invite(Destination(addresses: [PeerAddress(host: "127.0.0.1", port: port)!]))
    try PlainTCP.serve(dialling: plainPort)
    async let _ = Linked(session: session).serve()
    _ = await events.first { $0.state == .notConnected }
  }

  /// The two take turns, so that both meet the same state of the machine.
  private static func race(_ plain: PlainTCP, against linked: Linked) async throws {
    var plainRounds: [[Double]] = []
    var linkedRounds: [[Double]] = []
    for _ in 0..<rounds {
      plainRounds.append(try await measure(plain))
      linkedRounds.append(try await measure(linked))
    }
    print("| | Plain TCP | Nearby | Ratio |\n| --- | --- | --- | --- |")
    let titles = ["Round trip of 64 bytes (µs)", "One stream (MB/s)", "Round trip during that stream (µs)"]
    for (index, title) in titles.enumerated() {
      let (theirs, ours) = (median(plainRounds.map { $0[index] }), median(linkedRounds.map { $0[index] }))
      print("| \(title) | \(Int(theirs)) | \(Int(ours)) | \((100 * ours / theirs).rounded() / 100) |")
    }
  }

  private static func measure(_ contender: some Contender) async throws -> [Double] {
    let clock = ContinuousClock()
    let idle = try await contender.timeRoundTrips { $0 < exchanges }
    let alone = try await clock.measure(contender.sendBulk)
    let isDone = Locked(false)
    async let busy = contender.timeRoundTrips { _ in !isDone.withLock { $0 } }
    try await contender.sendBulk()
    isDone.withLock { $0 = true }
    return [median(idle), Double(bulkSize) / 1e6 / alone.seconds, median(try await busy)]
  }

  private static func median(_ values: [Double]) -> Double { values.sorted()[values.count / 2] }
}

/// One way to reach the other process.
protocol Contender: Sendable {
  /// Sends the message and waits for its echo while `goesOn`, given the count so far. Returns microseconds.
  func timeRoundTrips(while goesOn: @Sendable (Int) -> Bool) async throws -> [Double]
  /// Returns once the other end has read all of it.
  func sendBulk() async throws
}
