import Nearby
import NearbySystem

/// Someone who has the link.
struct Visitor: Sendable {
  /// Their own claim, or else their IP address.
  let name: String
  let address: SocketAddress

  /// Takes the name without control characters or spaces around it, and cut to a device name's length.
  init(named claim: String?, at address: SocketAddress) {
    var name = ""
    for scalar in (claim ?? "").unicodeScalars.drop(while: \.properties.isWhitespace) {
      guard name.utf8.count + scalar.utf8.count <= Peer.nameBytes else { break }
      name.unicodeScalars.append(scalar.properties.generalCategory == .control ? " " : scalar)
    }
    while name.last?.isWhitespace == true { name.removeLast() }
    self.address = address
    self.name = name.isEmpty ? address.host : name
  }
}
