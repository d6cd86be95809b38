import Nearby
import NearbySystem

/// A folder of control sockets, which only this user can enter.
struct ControlFolder: Sendable {
  /// Whose a socket is, by the end of its name. What is meant for receivers then waits for no sender.
  enum Owner: String, CaseIterable {
    case receiver = ".sock"
    case sender = ".send"
  }

  private let folder: Folder

  /// Where a program puts its socket, the preferred first. A client looks in all.
  static func places(in settings: SettingsFolder) -> [BytePath] {
    [settings.runtimeFolder, settings.stateFolder].compactMap { $0 }
  }

  init(making path: BytePath) throws {
    try self.init(Folder.making(path, permissions: 0o700, flushes: false))
    if try folder.status().permissions != 0o700 { try folder.setPermissions(0o700) }
  }

  init(opening path: BytePath) throws { try self.init(Folder.current.openFolder(path, followingLink: true)) }

  private init(_ folder: Folder) throws {
    guard try folder.status().isOwnedByThisUser else {
      throw NearbyError(.systemFailure, "it belongs to another user")
    }
    self.folder = folder
  }

  /// Makes a socket. It gets its name only once it listens, since one that refuses is taken for a leftover.
  func listen(as owner: Owner) throws -> (socket: LocalSocket, name: BytePath) {
    let draft = BytePath([UInt8].random(count: 8).hex)
    let name = BytePath(draft.bytes + owner.rawValue.utf8)
    let socket = try LocalSocket(listeningAs: draft, in: folder)
    defer { remove(draft) }
    try folder.setPermissions(of: draft, to: 0o600)
    try folder.move(draft, over: name, in: folder)
    return (socket, name)
  }

  func remove(_ name: BytePath) { try? folder.removeFile(name) }

  func socketNames(of owner: Owner) throws -> [BytePath] {
    try folder.names().filter { $0.bytes.reversed().starts(with: owner.rawValue.utf8.reversed()) }
  }

  /// Nil when the program has ended. The socket that a killed one has left is removed.
  func connect(to name: BytePath) throws -> LocalSocket? {
    guard
      let socket = try ignoring(
        .connectionRefused, .notFound, from: { try LocalSocket(connectingTo: name, in: folder) })
    else {
      remove(name)
      return nil
    }
    return socket.isPeerThisUser ? socket : nil
  }
}

/// Cuts what a control socket brings into lines.
struct ControlLines: Sendable {
  private let socket: LocalSocket
  private let limit: Int
  private var rest: [UInt8] = []

  init(from socket: LocalSocket, ofAtMost limit: Int) {
    self.socket = socket
    self.limit = limit
  }

  /// Nil at the end.
  mutating func next() async throws -> [UInt8]? {
    var line: [UInt8] = []
    repeat {
      let piece = rest.prefix { $0 != UInt8(ascii: "\n") }
      line += piece
      guard line.count <= limit else {
        throw NearbyError(.limitExceeded, "a line is over \(limit) bytes long")
      }
      if piece.count < rest.count {
        rest.removeFirst(piece.count + 1)
        return line
      }
      rest = try await socket.receive()
    } while !rest.isEmpty
    return line.isEmpty ? nil : line
  }
}
