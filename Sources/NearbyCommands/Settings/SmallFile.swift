import Nearby
import NearbySystem

/// Files of settings, which are read whole.
enum SmallFile {
  /// Nil when there is no such file.
  static func read(_ path: BytePath) throws -> [UInt8]? {
    do {
      return try ignoring(.notFound) {
        try Descriptor(reading: path).readToEnd(limit: CommandLimits.largestSettingsFile)
      }
    } catch {
      throw NearbyError(.systemFailure, "cannot read \(path): \(error)", cause: error)
    }
  }
}

extension Folder {
  /// Opens a folder, first making it and any missing parents.
  static func making(_ path: BytePath, permissions: UInt16) throws -> Folder {
    if let folder = try ignoring(.notFound, from: { try current.openFolder(path, followingLink: true) }) {
      return folder
    }
    if path.parent != path { _ = try making(path.parent, permissions: permissions) }
    _ = try ignoring(.exists) { try current.createFolder(path, permissions: permissions) }
    return try current.openFolder(path, followingLink: true)
  }
}
