import Foundation
import NearbySystem
import NearbyTransfer

/// A temporary folder with `from` and `to` in it, removed with the last reference.
final class Scratch: Sendable {
  let root = "\(NSTemporaryDirectory())/nearby-test-\(UUID())"

  init() throws {
    for name in ["from", "to"] { try folder(name) }
  }

  deinit {
    let cleaner = Process()
    cleaner.executableURL = URL(filePath: "/bin/sh")
    cleaner.arguments = ["-c", "chmod -R u+rwX \"$0\"; rm -rf \"$0\"", root]
    try? cleaner.run()
  }

  subscript(path: String) -> String { "\(root)/\(path)" }

  func path(_ path: String) -> LocalPath { LocalPath(self[path]) }

  func folder(_ path: String) throws {
    try FileManager.default.createDirectory(atPath: self[path], withIntermediateDirectories: true)
  }

  func write(_ path: String, _ text: String) throws { try write(path, Array(text.utf8)) }

  func write(_ path: String, _ bytes: [UInt8]) throws {
    try folder(BytePath(path).parent.description)
    unlink(self[path])
    try Folder.current.createFile(BytePath(self[path]), permissions: 0o644).descriptor.write(bytes)
  }

  /// Changes a file in place.
  func patch(_ path: String, at offset: UInt64, _ bytes: [UInt8]) throws {
    let file = try Folder.current.openFileForUpdate(BytePath(self[path]))
    try bytes.withUnsafeBytes { try file.write($0, at: offset) }
  }

  /// Makes a file older than any that is written now.
  func age(_ path: String) throws {
    try Folder.current.setModified(of: BytePath(self[path]), to: Timestamp(seconds: 1_000_000_000))
  }

  func link(_ path: String, to target: String) throws {
    try folder(BytePath(path).parent.description)
    try Folder.current.createLink(BytePath(self[path]), to: BytePath(target))
  }

  func read(_ path: String) throws -> [UInt8] {
    try Folder.current.openFile(BytePath(self[path])).contents(limit: .max)
  }

  func status(_ path: String) throws -> FileStatus? { try Folder.current.status(of: BytePath(self[path])) }

  /// Every entry below `path`, hidden ones too: a file's text, `-> target`, or `/` for a folder.
  func tree(_ path: String) throws -> [BytePath: String] {
    var tree: [BytePath: String] = [:]
    func visit(_ folder: Folder, _ prefix: BytePath) throws {
      for name in try folder.names() {
        let path = prefix.appending(name)
        switch try folder.status(of: name)?.kind {
        case .folder:
          tree[path] = "/"
          try visit(try folder.openFolder(name), path)
        case .link: tree[path] = "-> \(try folder.linkTarget(of: name))"
        case .file:
          let bytes = try folder.openFile(name).contents(limit: .max)
          tree[path] =
            bytes.count > 100
            ? "#\(Data(bytes).base64EncodedString().hashValue)" : BytePath(bytes).description
        default: tree[path] = "?"
        }
      }
    }
    try visit(try Folder.current.openFolder(BytePath(self[path])), "")
    return tree
  }
}

/// SplitMix64, so that every run sees the same "random" inputs.
struct SeededGenerator: RandomNumberGenerator {
  var state: UInt64

  mutating func next() -> UInt64 {
    state &+= 0x9E37_79B9_7F4A_7C15
    let mixed = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
    let value = (mixed ^ mixed >> 27) &* 0x94D0_49BB_1331_11EB
    return value ^ value >> 31
  }
}

/// Bytes that do not compress.
func noise(_ count: Int, seed: UInt64 = 1) -> [UInt8] {
  var generator = SeededGenerator(state: seed)
  let words = UnsafeMutablePointer<UInt64>.allocate(capacity: count / 8 + 1)
  defer { words.deallocate() }
  var index = 0
  while index <= count / 8 {
    words[index] = generator.next()
    index += 1
  }
  return Array(UnsafeRawBufferPointer(start: words, count: count))
}
