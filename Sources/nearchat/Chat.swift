import Nearby
import NearbyTerminal
import NearbyTransfer

/// What members say to each other.
struct ChatLine: Codable {
  let text: String
}

/// One visit to a room.
struct Chat: Sendable {
  private let session: Session
  private let browser: Browser
  private let room: String
  private let screen: Screen
  private let files: Files

  init(session: Session, browser: Browser, options: Options) {
    self.session = session
    self.browser = browser
    room = options.room
    screen = Screen(options: options)
    files = Files(session: session, screen: screen)
  }

  func run() async throws {
    screen.note("ready", session.localPeer, "is in the room \(room); /help lists the commands")
    try await withThrowingDiscardingTaskGroup { listeners in
      defer { listeners.cancelAll() }
      listeners.addTask { await showChanges() }
      listeners.addTask { await showMessages() }
      listeners.addTask { await files.collectOffers() }
      listeners.addTask {
        if let problem = await browser.problem() { Console.shared.log("nearchat: \(problem)") }
      }
      try await obeyInput()
    }
  }

  private func showChanges() async {
    var members: Set<Peer> = []
    for await event in session.events {
      let reason = event.reason.flatMap { $0.code == .peerLeft ? nil : " (\($0))" } ?? ""
      if event.state == .connected {
        members.insert(event.peer)
        screen.note("joined", event.peer, "joined")
      } else if members.remove(event.peer) != nil {
        screen.note("left", event.peer, "left\(reason)")
      } else if screen.options.isVerbose || event.reason?.code == .sessionFull {
        screen.note(
          "connecting", event.peer, event.state == .connecting ? "is connecting" : "did not join\(reason)")
      }
    }
  }

  private func showMessages() async {
    for await message in session.messages {
      if let line = try? message.value(as: ChatLine.self) { screen.show("text", message.peer, line.text) }
    }
  }

  /// Returns at the end of input once the transfers are over, and at once for `/quit`.
  private func obeyInput() async throws {
    var isFirstLine = true
    try await withThrowingDiscardingTaskGroup { transfers in
      while let line = try await Console.shared.readLine("> ") {
        let words = line.split(maxSplits: 1, whereSeparator: \.isWhitespace)
        guard let first = words.first else { continue }
        if isFirstLine && !Console.shared.canAsk && first != "/quit" { try await waitForCompany() }
        isFirstLine = false
        switch first.lowercased() {
        case "/who": showWho()
        case "/ping": await ping()
        case "/send": transfers.addTask { await files.send(words.dropFirst().joined()) }
        case "/accept": transfers.addTask { await files.acceptOldest() }
        case "/decline": await files.takeOldest()?.decline()
        case "/help": Console.shared.log(TerminalText(verbatim: Options.commands))
        case "/quit": return transfers.cancelAll()
        case let word where word.hasPrefix("/") && !word.dropFirst().contains("/"):
          screen.warn("\(first) is not a command; /help lists them")
        default: await say(line)
        }
      }
    }
  }

  /// A pipe has its lines ready before anyone is found, so the first waits up to three seconds for the room.
  private func waitForCompany() async throws {
    for _ in 0..<30 {
      let (members, nearby) = (session.connectedPeers, browser.peers.filter { $0.info["room"] == room })
      if !members.isEmpty && nearby.allSatisfy({ members.contains($0.peer) }) { return }
      try await Task.sleep(for: .milliseconds(100))
    }
  }

  private func say(_ text: String) async {
    if session.connectedPeers.isEmpty { screen.warn("nobody else is in the room yet") }
    do {
      try await session.send(value: ChatLine(text: text))
      screen.show("text", session.localPeer, text)
    } catch {
      screen.warn(error)
    }
  }

  private func showWho() {
    let members = session.connectedPeers
    screen.answer("peer", session.localPeer, "(\(session.localPeer.id.short)) is you")
    for member in members { screen.answer("peer", member, "(\(member.id.short)) is connected") }
    for found in browser.peers where !members.contains(found.peer) {
      let theirs = found.info["room"] ?? ""
      let state = theirs == room ? "is not connected" : "is in the room \(theirs)"
      screen.answer("peer", found.peer, "(\(found.peer.id.short)) \(state)")
    }
  }

  private func ping() async {
    if session.connectedPeers.isEmpty { screen.warn("nobody else is in the room yet") }
    for member in session.connectedPeers {
      do {
        let milliseconds = try await session.ping(member) / .milliseconds(1)
        screen.answer("ping", member, "answered in \((milliseconds * 100).rounded() / 100) ms")
      } catch {
        screen.warn(error)
      }
    }
  }
}
