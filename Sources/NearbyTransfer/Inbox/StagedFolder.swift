import NearbySystem

/// A new folder that is filled in the staging folder, so that one rename names all its small files.
///
/// It takes files until it is sealed, which is when its group goes to the publisher. It is moved only if it
/// then holds whole files and nothing else. Otherwise its files are named one by one, like any others.
final class StagedFolder: Sendable {
  private struct State {
    var begunFiles: Int = 0
    var wholeFiles: Int = 0
    var isSealed: Bool = false
    var isMoved: Bool = false
  }

  static let prefix: String = "crate-"

  /// Its name in the staging folder.
  let key: BytePath
  let permissions: UInt16
  private let state: Locked<State> = Locked(State())

  init(number: Int, permissions: UInt16) {
    key = "\(Self.prefix)\(number)"
    self.permissions = permissions
  }

  // MARK: For the stager

  /// Where to stage a file, or nil once it is sealed.
  func beginFile(_ name: FileName) -> BytePath? {
    state.withLock { state in
      guard !state.isSealed else { return nil }
      state.begunFiles += 1
      return key.appending(name.raw)
    }
  }

  /// A file that ends after the sealing is flushed with a later group, and so does not count.
  func endFile() { state.withLock { if !$0.isSealed { $0.wholeFiles += 1 } } }

  /// Counts on a file that will be whole before the group is published, unless `loseFile` says otherwise.
  func addWholeFile(_ name: FileName) -> BytePath? {
    defer { endFile() }
    return beginFile(name)
  }

  func loseFile() { state.withLock { $0.wholeFiles -= 1 } }

  func seal() { state.withLock { $0.isSealed = true } }

  // MARK: For the publisher, once the group's data is flushed

  /// Whether the files in it have their names.
  var isMoved: Bool { state.withLock { $0.isMoved } }

  /// Gives it its name, and returns false if it cannot be moved whole or the name is taken.
  func move(from staging: Folder, to name: FileName, in folder: Folder) throws -> Bool {
    let filling = state.withLock { $0 }
    guard filling.isSealed, filling.begunFiles == filling.wholeFiles,
      try staging.openFolder(key).names().count == filling.wholeFiles,
      try ignoring(.exists, .otherDevice, from: { try staging.move(key, to: name.raw, in: folder) }) != nil
    else { return false }
    state.withLock { $0.isMoved = true }
    return true
  }
}
