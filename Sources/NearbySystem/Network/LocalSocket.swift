import CLinux
import Glibc

/// A Unix stream socket, for programs on this machine. Its waits suspend, and end when the task is cancelled.
package final class LocalSocket: Sendable {
  private let descriptor: Descriptor
  /// Counts the poller's wake-ups, so that one which comes just after a call has failed is not lost.
  private let wakeUps: Monitor<UInt64>
  private let watch: Poller.Watch

  private init(_ descriptor: Descriptor) throws {
    let wakeUps = Monitor<UInt64>(0)
    self.descriptor = descriptor
    self.wakeUps = wakeUps
    watch = try Poller.watch(descriptor, for: [.readable, .writable]) { _ in wakeUps.update { $0 &+= 1 } }
  }

  deinit { watch.cancel() }

  /// Listens under a name that must be free.
  package convenience init(listeningAs name: BytePath, in folder: Folder) throws {
    let descriptor = try Self.open("bind", name, in: folder, by: bind)
    try checked("listen") { listen(descriptor.raw, SOMAXCONN) }
    try self.init(descriptor)
  }

  /// - Throws: `connectionRefused` when whoever made the socket has ended.
  package convenience init(connectingTo name: BytePath, in folder: Folder) throws {
    try self.init(Self.open("connect", name, in: folder, by: connect))
  }

  /// Whether the other end runs as this process's user, by the kernel's word.
  package var isPeerThisUser: Bool {
    // `struct ucred`, which Swift does not import.
    var peer: (process: pid_t, user: uid_t, group: gid_t) = (0, .max, .max)
    var size = socklen_t(MemoryLayout.size(ofValue: peer))
    return getsockopt(descriptor.raw, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.user == geteuid()
  }

  package func accept() async throws -> LocalSocket {
    let number = try await whenReady("accept") { clinux_accept(descriptor.raw, nil, nil) }
    return try LocalSocket(Descriptor(owning: number))
  }

  /// The next bytes, or none at the end.
  package func receive() async throws -> [UInt8] {
    try Task.checkCancellation()
    var bytes = [UInt8](repeating: 0, count: 16 << 10)
    let count = try await whenReady("recv") { recv(descriptor.raw, &bytes, bytes.count, 0) }
    return Array(bytes[..<count])
  }

  /// What fits is sent also in a cancelled task, so that a last word gets out.
  package func send(_ bytes: [UInt8]) async throws {
    var rest = bytes[...]
    while !rest.isEmpty {
      rest = rest.dropFirst(
        try await whenReady("send") {
          rest.withUnsafeBytes { Glibc.send(descriptor.raw, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL)) }
        })
    }
  }

  private func whenReady<Result: FixedWidthInteger>(_ call: String, _ body: () -> Result) async throws
    -> Result
  {
    while true {
      let seen = wakeUps.read { $0 }
      if let result = try ignoring(.wouldBlock, from: { try checked(call, body) }) { return result }
      try await wakeUps.waitUntil { $0 != seen }
    }
  }

  /// An address holds only 107 bytes, so the folder is named by its descriptor.
  private static func open(
    _ call: String, _ name: BytePath, in folder: Folder,
    by attach: (Int32, UnsafePointer<sockaddr>?, socklen_t) -> Int32
  ) throws -> Descriptor {
    defer { withExtendedLifetime(folder) {} }
    let path = BytePath("/proc/self/fd/\(folder.descriptor.raw)").appending(name).bytes
    var address = sockaddr_un()
    guard path.count < MemoryLayout.size(ofValue: address.sun_path) else {
      throw SystemError(call, .nameTooLong)
    }
    address.sun_family = sa_family_t(AF_UNIX)
    withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: path) }
    let type = Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
    let descriptor = Descriptor(owning: try checked("socket") { socket(AF_UNIX, type, 0) })
    try checked(call) {
      withUnsafeBytes(of: address) {
        attach(descriptor.raw, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
      }
    }
    return descriptor
  }
}
