import NearbySystem

/// What a peer announces in place of its name and ID. Only who knows the ID can tell whose it is.
struct PresenceToken: Hashable, Sendable {
  private static let key: [UInt8] = Array("nb.token=".utf8)
  private static let halfSize: Int = 8

  private let nonce: [UInt8]
  private let proof: [UInt8]

  /// A new one, which nothing ties to the earlier ones.
  init(for id: DeviceID) throws {
    nonce = .random(count: Self.halfSize)
    proof = try Self.proof(of: id, under: nonce)
  }

  /// Nil when the TXT record holds none.
  init?(strings: [[UInt8]]) {
    guard let string = strings.first(where: { $0.starts(with: Self.key) }),
      let bytes = [UInt8](hex: String(decoding: string.dropFirst(Self.key.count), as: UTF8.self)),
      bytes.count == 2 * Self.halfSize
    else { return nil }
    (nonce, proof) = (Array(bytes.prefix(Self.halfSize)), Array(bytes.suffix(Self.halfSize)))
  }

  var strings: [[UInt8]] { [Self.key + (nonce + proof).hex.utf8] }

  func stands(for id: DeviceID) -> Bool { (try? Self.proof(of: id, under: nonce)) == proof }

  private static func proof(of id: DeviceID, under nonce: [UInt8]) throws -> [UInt8] {
    Array(try OpenSSL.sha256(Array("nearby-token".utf8) + nonce + id.bytes).prefix(halfSize))
  }
}

/// A peer that announces only a token. Like all of discovery, that is a claim until a link is made.
package struct VeiledPeer: Hashable, Sendable {
  let token: PresenceToken
  /// On the one network where it shows this token, the most promising first.
  package let addresses: [PeerAddress]

  /// Nil when the instance has no token.
  init?(_ instance: ServiceInstance) {
    guard let token = instance.txts.lazy.compactMap(PresenceToken.init(strings:)).first else { return nil }
    self.token = token
    addresses = PeerList.ranking([(instance.addresses, instance.interface)])
  }

  package func isDevice(_ id: DeviceID) -> Bool { token.stands(for: id) }
}
