public import Foundation
import Nearby
import NearbyTerminal
import NearbyTransfer
import Synchronization

/// A peer's name, and the hash of the key by which it proves who it is.
///
/// Archive your own to be the same peer after a restart. The archive holds no key, so it can be sent to others.
open class MCPeerID: NSObject, NSCopying, NSSecureCoding, @unchecked Sendable {
  /// The keys of this process. An ID and its unarchived copies must be one `LocalPeer`.
  private static let own: Mutex<[DeviceID: (identity: Identity, local: LocalPeer)]> = Mutex([:])

  let id: DeviceID
  /// Where the peer was when a browser found it.
  let destination: Destination?
  private let name: String

  /// Makes a new peer. An empty name becomes the host's, and one past 63 bytes is cut.
  public init(displayName myDisplayName: String) {
    let wanted = myDisplayName.isEmpty ? ProcessInfo.processInfo.hostName : myDisplayName
    var scalars = wanted.unicodeScalars.prefix(MultipeerLimits.nameBytes)
    while String(scalars).utf8.count > MultipeerLimits.nameBytes { scalars.removeLast() }
    name = scalars.isEmpty ? "localhost" : String(scalars)
    // Apple's initialiser cannot throw, and with a valid name these fail only when OpenSSL is unusable.
    let identity = try! Identity()
    let local = try! LocalPeer(name: name, identity: identity)
    (id, destination) = (identity.id, nil)
    Self.own.withLock { $0[identity.id] = (identity, local) }
  }

  init(_ peer: Peer, at destination: Destination? = nil) {
    (id, name) = (peer.id, peer.name)
    self.destination = destination
  }

  /// Reads an archived peer, whether this machine's or another's.
  public required init?(coder: NSCoder) {
    func text(_ key: String) -> String {
      coder.decodeObject(of: NSString.self, forKey: key).map(String.init) ?? ""
    }
    guard text("version") == "1", let id = DeviceID(text("id")), !text("name").isEmpty else { return nil }
    (self.id, name, destination) = (id, text("name"), nil)
  }

  /// Archives the name and the ID. The key of one of this process's own goes to a file that only the user can read.
  open func encode(with coder: NSCoder) {
    for (key, text) in [("version", "1"), ("id", id.description), ("name", name)] {
      coder.encode(NSString(string: text), forKey: key)
    }
    do {
      if !isKeyStored { try Self.own.withLock { $0[id] }?.identity.store(at: keyPath) }
    } catch {
      Console.shared.log("the peer ID of \(name) will not outlast this run: \(error.localizedDescription)")
    }
  }

  /// True.
  open class var supportsSecureCoding: Bool { true }
  /// The name to show. Another peer chose its own, so escape it before printing.
  open var displayName: String { name }
  /// The start of the ID, and so the same on every machine.
  open override var hash: Int { Int(id.description.prefix(Int.bitWidth / 4 - 1), radix: 16) ?? 0 }
  /// The name and the short ID.
  open override var description: String { "<MCPeerID: \(id.short) DisplayName = \(name)>" }

  /// Whether both stand for one key. Names do not count.
  open override func isEqual(_ object: Any?) -> Bool { (object as? MCPeerID)?.id == id }

  /// Returns this peer, which cannot change.
  open func copy(with zone: NSZone? = nil) -> Any { self }

  private var keyPath: String {
    let chosen = ProcessInfo.processInfo.environment["XDG_DATA_HOME"] ?? ""
    return "\(chosen.hasPrefix("/") ? chosen : "~/.local/share")/nearby/peer-ids/\(id)"
  }

  private var isKeyStored: Bool {
    FileManager.default.fileExists(atPath: String(describing: LocalPath(keyPath)))
  }

  /// The peer that this program is under this ID. It may read the key's file, so it blocks.
  func loadLocalPeer() throws -> LocalPeer {
    try Self.own.withLock { own in
      if let known = own[id] { return known.local }
      guard isKeyStored, case let identity = try Identity(storedAt: keyPath), identity.id == id else {
        throw MCError(.invalidParameter, "the key of the peer ID \(name) is not in \(keyPath); make a new ID")
      }
      let local = try LocalPeer(name: name, identity: identity)
      own[id] = (identity, local)
      return local
    }
  }
}
