import CLinux
import Glibc

/// Another program that this one talks to, in fields that each end with a NUL. All of it blocks.
///
/// The program is killed with the last reference.
package final class Coprocess {
  /// How soon a wait for an answer notices that its task was cancelled.
  private static let cancellationDelay: Duration = .milliseconds(100)

  /// What the program has written to its standard error so far.
  package private(set) var complaints: [UInt8] = []

  private var child: pid_t?
  /// A socket, since writing to a pipe that nobody reads would raise SIGPIPE.
  private let channel: Descriptor
  private var errors: Descriptor?
  private let buffer: Buffer = Buffer(capacity: 64 << 10)
  private var unread: ArraySlice<UInt8> = []

  package init(_ program: ChildProcess) throws {
    let (talk, side) = (try Self.socketPair(), try Self.socketPair())
    (channel, errors) = (talk.ours, side.ours)
    child = try program.spawn(streams: [talk.theirs, talk.theirs, side.theirs])
  }

  deinit {
    guard let child else { return }
    kill(child, SIGKILL)
    _ = try? ChildProcess.wait(for: child)
  }

  package func write(field: [UInt8]) throws { try Self.write(field + [0], to: channel) }

  static func write(_ contents: [UInt8], to channel: Descriptor) throws {
    var rest = contents[...]
    while !rest.isEmpty {
      let count = try rest.withUnsafeBytes { bytes in
        try checked("send") { send(channel.raw, bytes.baseAddress, bytes.count, Int32(MSG_NOSIGNAL)) }
      }
      rest = rest.dropFirst(count)
    }
  }

  /// Nil at the end of the program's output.
  package func readField() throws -> [UInt8]? {
    while true {
      if let end = unread.firstIndex(of: 0) {
        defer { unread = unread[(end + 1)...] }
        return Array(unread[..<end])
      }
      repeat {
        try Task.checkCancellation()
        Descriptor.waitForInput(on: [channel, errors].compactMap { $0 }, timeout: Self.cancellationDelay)
        try collectComplaints()
      } while !Descriptor.waitForInput(on: [channel], timeout: .zero)
      let count = try channel.read(into: buffer.bytes)
      guard count > 0 else { return nil }
      unread = (Array(unread) + buffer[0..<count])[...]
    }
  }

  /// Waits for the end of a program whose output has ended.
  package func succeeded() throws -> Bool {
    guard let child = child.take() else { return false }
    let ending = try ChildProcess.wait(for: child)
    try collectComplaints()
    return ending == .exited(0)
  }

  private func collectComplaints() throws {
    while let errors, Descriptor.waitForInput(on: [errors], timeout: .zero) {
      let chunk = try errors.readChunk()
      if chunk.isEmpty { self.errors = nil }
      complaints += chunk
    }
  }

  static func socketPair() throws -> (ours: Descriptor, theirs: Descriptor) {
    var ends: [Int32] = [-1, -1]
    let kind = Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue)
    try checked("socketpair") { socketpair(AF_UNIX, kind, 0, &ends) }
    return (Descriptor(owning: ends[0]), Descriptor(owning: ends[1]))
  }
}
