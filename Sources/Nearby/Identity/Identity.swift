import NearbySystem

/// A key pair by which other peers can recognise this device.
///
/// A stored identity is the same in every run, so that others can trust it. A throwaway one leaves
/// nothing to track.
public struct Identity: Sendable {
  /// The name of this identity, which other peers learn from the handshake.
  public let id: DeviceID
  let key: SigningKey

  /// Makes a throwaway identity.
  public init() throws { try self.init(secret: .random(count: SigningKey.size)) }

  /// Loads the identity in the file at `path`, first making it and its folders if it is missing.
  ///
  /// `~/` is the home folder. Only the user can read a new file. Programs that start at once all get the
  /// same identity.
  ///
  /// - Throws: ``NearbyError`` with the code `damagedFile` when the file holds anything else. It is never
  ///   replaced, since peers may trust the key that it held. `systemFailure` when it cannot be read or made.
  public init(storedAt path: String) throws { self = try Self.load(from: path, orStore: Identity.init) }

  init(secret: [UInt8]) throws {
    key = try SigningKey(secret: secret)
    id = try key.id
  }

  /// 16 bytes that only this key's holder can work out from `message`, and that tell others nothing of it.
  package func tag(for message: [UInt8]) throws -> [UInt8] {
    Array(try OpenSSL.sha256(Array("nearby-tag".utf8) + key.secret + message).prefix(16))
  }

  /// Replaces whatever is stored at `path` with a new identity, in one step.
  ///
  /// Peers that trusted the old one will see a stranger.
  @discardableResult
  public static func renew(storedAt path: String) throws -> Identity {
    try using(path) { file in
      let identity = try Identity()
      try file.replace(with: IdentityFormat.encode(identity))
      return identity
    }
  }

  /// Makes this identity last, in a file that ``init(storedAt:)-(String)`` loads.
  ///
  /// - Throws: As that does, and `invalidArgument` when the file holds another identity, which is kept.
  public func store(at path: String) throws {
    guard try Self.load(from: path, orStore: { self }).id == id else {
      throw NearbyError(.invalidArgument, "\(path) holds another identity; choose another file")
    }
  }

  private static func load(from path: String, orStore make: () throws -> Identity) throws -> Identity {
    try using(path) { file in
      while true {
        if let contents = try file.read(upTo: Limits.identityFileSize + 1) {
          return try IdentityFormat.decode(contents)
        }
        let identity = try make()
        if try file.create(IdentityFormat.encode(identity)) { return identity }
      }
    }
  }

  private static func exists(_ file: SmallFile) -> Bool { (try? Folder.current.status(of: file.path)) != nil }

  private static func using(_ path: String, _ body: (SmallFile) throws -> Identity) throws -> Identity {
    guard let literal = SmallFile(path: path), path != "~" else {
      throw NearbyError(.invalidArgument, "'\(path)' is not the path of a file")
    }
    do {
      // A key that version 1.0.0 stored below a folder named `~` stays in use, since peers may trust it.
      let expanded = SmallFile(BytePath(path).expandingHome())
      let isLiteral = expanded.path != literal.path && !exists(expanded) && exists(literal)
      return try body(isLiteral ? literal : expanded)
    } catch let error as MalformedData {
      throw NearbyError(
        .damagedFile,
        "the identity in \(path) cannot be read: \(error); restore the file, or remove it to get a new ID",
        cause: error)
    } catch let error as SystemError {
      throw NearbyError(.systemFailure, "cannot keep an identity in \(path): \(error)", cause: error)
    }
  }
}
