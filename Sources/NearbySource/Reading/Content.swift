import NearbyFiles
import NearbySystem

/// Why a file cannot be sent. The transfer goes on without it.
package struct SourceProblem: Error, Equatable, CustomStringConvertible {
  package static let changed: SourceProblem = SourceProblem(
    "it changed while it was being sent; send it again")

  package let description: String

  package init(_ description: String) { self.description = description }

  package init(_ error: any Error) {
    self = error as? SourceProblem ?? SourceProblem("the sender cannot read it: \(error)")
  }
}

/// The bytes of a file that is not on the disk.
package protocol Content: Sendable {
  /// Whether it can be read more than once, from any offset. Only then can it be compared or resumed.
  var isRepeatable: Bool { get }

  func open() async throws -> any ContentReader
}

/// One pass over a file's bytes, at rising offsets. It may block.
package protocol ContentReader {
  /// The first run of data from `offset` on, or nil when the file has no holes.
  func data(from offset: UInt64) -> Range<UInt64>?

  /// Returns the count, which may be less than asked for, or 0 at the end.
  func read(into buffer: UnsafeMutableRawBufferPointer, at offset: UInt64) async throws -> Int

  /// Whether every write from now on will move its ctime. For a stamp, it is asked before the first read.
  func showsLaterWrites() -> Bool

  /// Called after the last read. Throws unless all that was read belongs to the file as it was offered.
  func checkUnchanged() async throws
}

extension ContentReader {
  package func data(from offset: UInt64) -> Range<UInt64>? { nil }

  package func showsLaterWrites() -> Bool { false }
}

struct MemoryContent: Content, ContentReader {
  let bytes: [UInt8]
  let isRepeatable: Bool = true

  func open() -> any ContentReader { self }

  func read(into buffer: UnsafeMutableRawBufferPointer, at offset: UInt64) -> Int {
    let piece = bytes.dropFirst(Int(offset)).prefix(buffer.count)
    piece.withUnsafeBytes { buffer.copyMemory(from: $0) }
    return piece.count
  }

  func checkUnchanged() {}
}

struct StreamContent: Content, ContentReader {
  let isRepeatable: Bool = false
  let readNext: Source.Stream.Reader
  private let wasOpened: Locked<Bool> = Locked(false)

  init(read: @escaping Source.Stream.Reader) { readNext = read }

  init(pipe path: BytePath) {
    let opened = Locked<Descriptor?>(nil)
    readNext = { buffer in
      let pipe = try opened.withLock { pipe in
        let descriptor = try pipe ?? Folder.current.openFile(path, followingLink: true).descriptor
        pipe = descriptor
        return descriptor
      }
      return try await pipe.readWhenReady(into: buffer)
    }
  }

  func open() throws -> any ContentReader {
    try wasOpened.withLock { wasOpened in
      guard !wasOpened else { throw SourceProblem("a stream cannot be read a second time") }
      wasOpened = true
    }
    return self
  }

  func read(into buffer: UnsafeMutableRawBufferPointer, at offset: UInt64) async throws -> Int {
    let count = try await readNext(buffer)
    guard (0...buffer.count).contains(count) else { throw SourceProblem("the stream gave a wrong count") }
    return count
  }

  func checkUnchanged() async throws {
    let beyond = Buffer(capacity: 1)
    defer { withExtendedLifetime(beyond) {} }
    guard try await readNext(beyond.bytes) == 0 else {
      throw SourceProblem("the stream is longer than stated")
    }
  }
}
