import NearbySystem
package import NearbyTransfer

/// Someone who has the link.
package struct Visitor: Sendable {
  /// Their own claim, or else their IP address.
  package let name: String

  /// Takes the name without control characters or spaces around it, and cut to a device name's length.
  init(named claim: String?, at address: SocketAddress) {
    var name = ""
    for scalar in (claim ?? "").unicodeScalars.drop(while: \.properties.isWhitespace) {
      guard name.utf8.count + scalar.utf8.count <= WebLimits.nameBytes else { break }
      name.unicodeScalars.append(scalar.properties.generalCategory == .control ? " " : scalar)
    }
    while name.last?.isWhitespace == true { name.removeLast() }
    self.name = name.isEmpty ? address.host : name
  }
}

/// The command's part in one download or upload: showing it, and whatever follows its end.
package protocol TransferWatcher: Sendable {
  @Sendable func handle(_ event: TransferEvent)

  /// Runs `transfer`, once, and reports how it ended.
  func watch(_ transfer: () async throws -> TransferSummary) async
}
