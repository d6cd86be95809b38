import NearbyFiles
import NearbySystem

/// Knows the sender's key files by their contents, which no link, mount or spelling disguises. It blocks.
struct KeyFiles: Equatable {
  private let keys: [[UInt8]]

  init(_ paths: [LocalPath]) {
    keys = paths.compactMap { path in
      try? Folder.current.openFile(path.raw, followingLink: true).contents(limit: SourceLimits.keyFileBytes)
    }.filter { !$0.isEmpty }
  }

  /// Reads only a file that is exactly as long as a key.
  func contains(_ name: BytePath, in folder: Folder, size: UInt64) throws -> Bool {
    guard keys.contains(where: { $0.count == size }) else { return false }
    return try keys.contains(folder.openFile(name, followingLink: true).contents(limit: Int(size)))
  }
}
