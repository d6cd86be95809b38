import FoundationEssentials
import Nearby
import NearbyTerminal

/// Prints what happens, as lines or as JSON. `TerminalText` escapes whatever a peer wrote.
struct Screen: Sendable {
  private struct Event: Encodable {
    let event: String
    let peer: [String: String]
    let text: String
  }

  let options: Options

  /// A message or an answer, on standard output.
  func show(_ event: String, _ peer: Peer, _ text: String) {
    guard options.printsJSON else { return Console.shared.print("\(peer.name, .bold): \(text)") }
    let event = Event(event: event, peer: ["name": peer.name, "id": peer.id.description], text: text)
    let json = String(decoding: (try? JSONEncoder().encode(event)) ?? Data(), as: UTF8.self)
    // Only ASCII is left, so that the line needs no escaping of another kind.
    let escaped = json.utf16.map { unit in
      unit < 0x7F
        ? String(UnicodeScalar(UInt8(unit))) : "\\u" + String(0x10000 + Int(unit), radix: 16).dropFirst()
    }
    Console.shared.print(TerminalText(verbatim: escaped.joined()))
  }

  /// The answer to a command, which is set apart from what a peer could have said.
  func answer(_ event: String, _ peer: Peer, _ text: String) {
    if options.printsJSON { show(event, peer, text) } else { Console.shared.print("* \(peer.name) \(text)") }
  }

  /// News of a peer, on standard error.
  func note(_ event: String, _ peer: Peer, _ text: String) {
    guard !options.isQuiet else { return }
    if options.printsJSON {
      show(event, peer, text)
    } else {
      Console.shared.log("* \(peer.name, .dim) \(text, .dim)")
    }
  }

  func warn(_ problem: some Any) { Console.shared.log("nearchat: \(problem, .warning)") }
}
