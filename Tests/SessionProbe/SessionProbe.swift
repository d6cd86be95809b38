import Nearby
import NearbySystem

/// Drives a session for the system tests, without discovery.
///
/// It prints its connection data, accepts everyone, and prints each event and message as JSON. Each line of
/// input is a command: `invite DATA`, `reliable COUNT`, `unreliable COUNT`, `suspend` or `resume`.
@main enum SessionProbe {
  static func main() async throws {
    let local = try LocalPeer(name: CommandLine.arguments[1])
    try await withSession(local, options: SessionOptions(allowsUnreliableMessages: true)) { session in
      try await withAdvertiser(
        local, serviceType: ServiceType("probe"), options: AdvertiserOptions(isVisible: false)
      ) {
        advertiser in
        try await withThrowingDiscardingTaskGroup { group in
          defer { group.cancelAll() }
          group.addTask {
            for await invitation in advertiser.invitations { try await invitation.accept(into: session) }
          }
          group.addTask { for await event in session.events { try report(event) } }
          group.addTask { for await message in session.messages { try report(message) } }
          try emit("ready", #""data": "\#(advertiser.connectionData)""#)
          try await withOwnThread(named: "input") { @Sendable in
            while let line = readLine() {
              try await obey(line.split(separator: " ").map(String.init), on: session)
            }
          }
        }
      }
    }
  }

  private static func obey(_ words: [String], on session: Session) async throws {
    switch words[0] {
    case "invite": try await session.invite(Destination(connectionData: words[1]))
    case "suspend": try session.suspend()
    case "resume": session.resume()
    default:
      for number in 0..<(Int(words[1]) ?? 0) {
        try await session.send(value: number, delivery: words[0] == "reliable" ? .reliable : .unreliable)
      }
    }
  }

  private static func report(_ event: SessionEvent) throws {
    try emit(
      "\(event.state)", #""name": "\#(event.peer.name)", "reason": "\#(event.reason?.code.rawValue ?? "")""#)
  }

  private static func report(_ message: Message) throws {
    let number = try message.value(as: Int.self) ?? -1
    try emit(message.delivery == .reliable ? "reliable" : "unreliable", #""number": \#(number)"#)
  }

  private static func emit(_ event: String, _ fields: String) throws {
    try Descriptor.standardOutput.write(Array(#"{"event": "\#(event)", \#(fields)}\#n"#.utf8))
  }
}
