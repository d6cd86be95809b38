package import Nearby
package import NearbyService
package import NearbyTerminal

/// A pairing in words, the same on both ends.
extension RemoteDevice {
  /// What a user should know before confirming a pairing with it.
  package func pairingTerms(code: ComparisonCode?) -> [TerminalText] {
    let warnings: [ConsentWarning] = keyWarnings + [.pairs]
    return (code.map { ["  Code \($0, .accent)"] } ?? []) + warnings.map(\.line)
  }
}

extension Question {
  package static func pairing(with peer: RemoteDevice, details: [TerminalText]) -> Question {
    Question("Does \(peer.name) show the same code?", details: details)
  }
}
