/// A file of settings or keys, which is read and written whole. All of it blocks.
///
/// What is written only the user can read, and others see it whole or not at all.
package struct SmallFile: Sendable {
  /// A failure to read, worded with the file's path.
  package struct Unreadable: Error, CustomStringConvertible {
    package let description: String
  }

  /// Anything larger is the wrong file.
  private static let largestSize: Int = 16 << 20

  package let path: BytePath

  package init(_ path: BytePath) { self.path = path }

  /// Nil unless `text` can name a file.
  package init?(path text: String) {
    path = BytePath(text)
    guard path.lastComponent != nil, path.bytes.last != BytePath.separator else { return nil }
  }

  private var name: BytePath { path.lastComponent ?? path }

  /// All of a file that the user wrote, which may be a pipe. Nil when the path leads nowhere.
  package func read() throws(Unreadable) -> [UInt8]? {
    do {
      return try ignoring(.notFound) { try Descriptor(reading: path).readToEnd(limit: Self.largestSize) }
    } catch {
      throw Unreadable(description: "cannot read \(path): \(error)")
    }
  }

  /// The start of a file that `create` made. Nil only when the name is free, so a broken link fails.
  package func read(upTo limit: Int) throws -> [UInt8]? {
    guard try Folder.current.status(of: path) != nil else { return nil }
    let file = try Folder.current.openFile(path, followingLink: true)
    let buffer = Buffer(capacity: limit)
    return Array(buffer[0..<(try file.read(into: buffer.bytes, at: 0))])
  }

  /// Returns false when another program made the file first.
  package func create(_ contents: [UInt8]) throws -> Bool {
    try ignoring(.exists) { try write(contents) { try $0.move($1, to: name, in: $0) } } != nil
  }

  package func replace(with contents: [UInt8]) throws {
    try write(contents) { try $0.move($1, over: name, in: $0) }
  }

  private func write(_ contents: [UInt8], by move: (Folder, BytePath) throws -> Void) throws {
    let folder = try Folder.making(path.parent, permissions: 0o700)
    let draft = BytePath(".draft-" + [UInt8].random(count: 8).hex)
    let file = try folder.createFile(draft, permissions: 0o600)
    defer { try? folder.removeFile(draft) }
    try contents.withUnsafeBytes { try file.write($0, at: 0) }
    try file.flush()
    try file.close()
    try move(folder, draft)
    try folder.flushNames()
  }
}
