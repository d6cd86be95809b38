import Nearby
import NearbyFrontEnd
import NearbyService
import NearbySystem
import NearbyTerminal

/// `nearpeer ping`: round trips over an encrypted link, for which the receiver's user is not asked.
struct PingCommand: Sendable {
  let invocation: Invocation

  func ping(_ selector: PeerSelector, count: Int) async throws {
    let output = invocation.output
    try await probe(selector) { probe in
      let peer = RemoteDevice(name: probe.peer.name, id: probe.peer.id)
      var total = Duration.zero
      for round in 0..<count {
        if round > 0 { try await Task.sleep(for: CommandLimits.pingPause) }
        let time = try await probe.ping()
        total += time
        output.event("ping") { Self.describe(time, to: peer, in: &$0) }
        output.result("\(peer.text) at \(probe.address): \(Self.milliseconds(time))")
      }
      output.event("average") { Self.describe(total / count, to: peer, in: &$0) }
      output.result("Average of \(count): \(Self.milliseconds(total / count), .bold)")
    }
  }

  /// Finds a receiver as `nearsend --to` would, and runs `body` on a link to it.
  func probe<Value: Sendable>(
    _ selector: PeerSelector, _ body: @escaping @Sendable (Probe) async throws -> Value
  ) async throws -> Value {
    let device = try await invocation.setup.diallingDevice()
    return try await withSender(
      device, options: invocation.setup.searchOptions, onEvent: EventPrinter(invocation, as: device).print
    ) { try await $0.probe(selector, body) }
  }

  private static func describe(_ time: Duration, to peer: RemoteDevice, in line: inout JSONLine) {
    line.add("peer", peer)
    line.add("seconds", time.seconds)
  }

  private static func milliseconds(_ time: Duration) -> String {
    let microseconds = Int((time.seconds * 1e6).rounded())
    return "\(microseconds / 1000).\(String(1000 + microseconds % 1000).dropFirst()) ms"
  }
}
