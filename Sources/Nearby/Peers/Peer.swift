import NearbySystem

/// One running program: an identity and a random instance number, since programs may share an identity.
///
/// Two values are the same peer when both match. The name is only a label.
public struct Peer: Hashable, Comparable, Sendable, CustomStringConvertible {
  /// The most bytes in a display name, by any protocol: one DNS label, in which it is advertised.
  package static let nameBytes: Int = 63
  /// What a peer calls itself to those whom it does not tell its name.
  package static let withheldName: String = "unnamed device"

  /// The identity. Proven in a session or an invitation; only claimed in discovery.
  public let id: DeviceID
  /// Tells apart the programs that share ``id``.
  public let instance: UInt64
  /// The display name, 1 to 63 bytes of UTF-8. The peer chose it, so escape it before printing.
  public let name: String

  package init(id: DeviceID, instance: UInt64, name: String) {
    self.id = id
    self.instance = instance
    self.name = name
  }

  /// Makes up a peer for a test or a preview. Its ID is random unless one is given.
  public init(name: String, id: DeviceID? = nil) {
    self.init(id: id ?? DeviceID(bytes: .random(count: 32))!, instance: 0, name: name)
  }

  /// The name and the short ID.
  public var description: String { "\(name) (\(id.short))" }

  /// Whether both are the same running program.
  public static func == (left: Peer, right: Peer) -> Bool {
    left.instance == right.instance && left.id == right.id
  }

  /// An arbitrary order on which all peers agree.
  public static func < (left: Peer, right: Peer) -> Bool {
    (left.id, left.instance) < (right.id, right.instance)
  }

  /// Hashes the ID and the instance.
  public func hash(into hasher: inout Hasher) {
    hasher.combine(id)
    hasher.combine(instance)
  }
}
