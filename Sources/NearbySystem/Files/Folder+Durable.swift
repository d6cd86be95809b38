/// Changes that last through a power cut. All of it blocks.
extension Folder {
  /// Opens a folder, first making it and any missing parents.
  package static func making(_ path: BytePath, permissions: UInt16 = 0o777, flushes: Bool = true) throws
    -> Folder
  {
    if try current.status(of: path, followingLink: true) == nil {
      if path.parent != path, try current.status(of: path.parent, followingLink: true) == nil {
        _ = try making(path.parent, permissions: permissions, flushes: flushes)
      }
      _ = try ignoring(.exists) { try current.createFolder(path, permissions: permissions) }
      // A drop box can be written to and not opened.
      let parent = try ignoring(.accessDenied) { try current.openFolder(path.parent, followingLink: true) }
      if flushes { try parent?.flushNames() }
    }
    return try current.enterFolder(path, followingLink: true)
  }

  /// Some network file systems cannot flush a folder; their servers commit a rename before they answer.
  /// Nor can a drop box be flushed.
  package func flushNames() throws {
    _ = try ignoring(.invalidArgument, .unsupported, .notImplemented, .badDescriptor) { try flush() }
  }
}
