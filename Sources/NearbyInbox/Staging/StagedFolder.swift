import NearbyFiles
import NearbySystem

/// A new folder that is filled in the staging folder, so that one rename names all its small files.
///
/// It takes the files of one batch, and is moved only if it then holds those and nothing else. Otherwise its files are
/// named one by one, like any others.
final class StagedFolder: Sendable {
  static let prefix: String = "crate-"

  /// Its name in the staging folder.
  let key: BytePath
  let permissions: UInt16
  let batch: Int

  init(number: Int, permissions: UInt16, batch: Int) {
    (key, self.permissions, self.batch) = ("\(Self.prefix)\(number)", permissions, batch)
  }

  /// Gives it its name, once `count` files in it are whole and flushed. Returns false if it holds anything else, or
  /// the name is taken.
  func move(holding count: Int, from staging: Folder, to name: FileName, in folder: Folder) throws -> Bool {
    try staging.openFolder(key).names().count == count
      && ignoring(.exists, .otherDevice) { try staging.move(key, to: name.raw, in: folder) } != nil
  }
}
