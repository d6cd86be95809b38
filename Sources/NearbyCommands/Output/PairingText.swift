import Nearby
import NearbyService
import NearbyTerminal

/// A pairing in words and events, the same on both ends.
extension RemoteDevice {
  /// What a user should know before confirming a pairing with it.
  func pairingTerms(code: ComparisonCode?) -> [TerminalText] {
    var lines: [TerminalText] = code.map { ["  Code \($0, .accent)"] } ?? []
    if let known = rememberedNamesake {
      lines.append("  \("This is not the device that you know by that name (\(known.short))", .warning)")
    }
    return lines + ["  Each device will then accept the other's offers without asking"]
  }
}

extension Question {
  static func pairing(with peer: RemoteDevice, details: [TerminalText]) -> Question {
    Question("Does \(peer.name) show the same code?", details: details)
  }
}

extension CommandOutput {
  func pairingEvent(with peer: RemoteDevice, code: String?, number: Int? = nil) {
    event("pairing") {
      $0.add("peer", peer)
      $0.add("code", code)
      if let number { $0.add("number", number) }
    }
  }

  func paired(with peer: RemoteDevice) {
    event("paired") { $0.add("peer", peer) }
    success("Paired with \(peer.text)")
  }
}
