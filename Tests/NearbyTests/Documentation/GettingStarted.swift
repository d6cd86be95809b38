// The code of the article GettingStarted.md, which a test keeps equal to it. Only public API is in reach.

import Nearby

struct Score: Codable {
  let points: Int
}

func play(as name: String) async throws {
  try await withOpenSession(LocalPeer(name: name), serviceType: ServiceType("quiz")) { session, _ in
    async let _ = {
      for await event in session.events where event.state == .connected {
        try? await session.send(value: Score(points: 3), to: [event.peer])
      }
    }()
    for await message in session.messages {
      if let score = try? message.value(as: Score.self) { print(message.peer.name, score.points) }
    }
  }
}

func host(_ local: LocalPeer, admitting friends: Set<DeviceID>) async throws {
  try await withSession(local, options: SessionOptions { friends.contains($0.id) }) { session in
    try await withAdvertiser(local, serviceType: ServiceType("echo")) { advertiser in
      async let _ = echo(on: session)
      for await invitation in advertiser.invitations { try? await invitation.accept(into: session) }
    }
  }
}

func visit(_ local: LocalPeer) async throws {
  try await withSession(local) { session in
    try await withBrowser(for: ServiceType("echo")) { browser in
      for await case .found(let found) in browser.events {
        let host = try await session.invite(found) { print("The code is \($0.code)") }
        return print(try await ask("hello", of: host, on: session))
      }
    }
  }
}

func ask(_ question: String, of peer: Peer, on session: Session) async throws -> String {
  let stream = try await session.openStream(named: "question", to: peer)
  try await stream.write(Array(question.utf8))
  stream.finish()
  var answer: [UInt8] = []
  for try await bytes in stream { answer += bytes }
  return String(decoding: answer, as: UTF8.self)
}

func echo(on session: Session) async {
  await withDiscardingTaskGroup { group in
    for await stream in session.incomingStreams() {
      group.addTask {
        do {
          for try await bytes in stream { try await stream.write(bytes) }
          stream.finish()
        } catch {
          print("\(stream.peer.name) broke off: \(error)")
        }
      }
    }
  }
}

@MainActor final class Room {
  private(set) var lines: [String] = []
  private var session: Session?
  private var visit: Task<Void, any Error>?

  func enter(as name: String) {
    visit = Task {
      try await withOpenSession(LocalPeer(name: name), serviceType: ServiceType("room")) { session, _ in
        await follow(session)
      }
    }
  }

  func follow(_ session: Session) async {
    self.session = session
    defer { self.session = nil }
    for await step in session.activity {
      switch step {
      case .event(let event): lines.append("\(event.peer.name) is \(event.state)")
      case .message(let message): lines.append(String(decoding: message.bytes, as: UTF8.self))
      @unknown default: break
      }
    }
  }

  func say(_ line: String) async throws { try await session?.send(Array(line.utf8)) }

  func leave() async throws {
    visit?.cancel()
    try await visit?.value
  }
}
