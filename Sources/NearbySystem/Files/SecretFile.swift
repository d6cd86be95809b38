/// A small file that only the user can read, and that others see whole or not at all.
package struct SecretFile {
  private let path: BytePath
  private let name: BytePath

  package init(named name: BytePath, in folder: BytePath) {
    (path, self.name) = (folder.appending(name), name)
  }

  package init?(path text: String) {
    path = BytePath(text)
    guard let name = path.lastComponent, path.bytes.last != BytePath.separator else { return nil }
    self.name = name
  }

  /// Nil when there is no such file.
  package func read(upTo limit: Int) throws -> [UInt8]? {
    guard try Folder.current.status(of: path) != nil else { return nil }
    let file = try Folder.current.openFile(path, followingLink: true)
    let buffer = Buffer(capacity: limit)
    return Array(buffer[0..<(try file.read(into: buffer.bytes, at: 0))])
  }

  /// Returns false when another program made the file first.
  package func create(_ contents: [UInt8]) throws -> Bool {
    try ignoring(.exists) { try publish(contents) { try $0.move($1, to: name, in: $0) } } != nil
  }

  package func replace(with contents: [UInt8]) throws {
    try publish(contents) { try $0.move($1, over: name, in: $0) }
  }

  private func publish(_ contents: [UInt8], by move: (Folder, BytePath) throws -> Void) throws {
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
