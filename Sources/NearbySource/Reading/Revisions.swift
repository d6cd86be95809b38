package import NearbyFiles
import NearbySystem

/// One transfer's later looks at the files that changed while it sent them. The manifest itself never changes, as
/// several transfers may share it.
package final class Revisions: Sendable {
  private struct State {
    var records: [Int: Manifest.Record] = [:]
    var tries: [Int: Int] = [:]
    var beginnings: [Int: Int] = [:]
    var growth: Growth = Growth()
  }

  private let manifest: Manifest
  private let state: Locked<State> = Locked(State())

  package init(_ manifest: Manifest) { self.manifest = manifest }

  /// The latest look at an entry.
  package func record(at index: Int) -> Manifest.Record {
    state.withLock { $0.records[index] } ?? manifest.records[index]
  }

  /// Of a file that grows under a watch, as a log does: the digest of what the latest look has of it.
  package func beginning(at index: Int) -> Int? {
    state.withLock { $0.records[index] == nil ? nil : $0.beginnings[index] }
  }

  /// Begins a run, which announces the entries that are due as they were listed.
  package func forget(where isDue: (Int) -> Bool) {
    state.withLock { state in (state.records, state.tries) = (state.records.filter { !isDue($0.key) }, [:]) }
  }

  /// Gives whoever writes a file a moment to finish, and returns its entry as it then is. It blocks.
  ///
  /// - Parameter allowance: How much all files together may have grown.
  /// - Throws: `SourceProblem` when the file is not to be tried again, or `CancellationError`.
  package func lookAgain(at index: Int, through cursor: inout SourceCursor, allowance: UInt64) async throws
    -> Entry
  {
    let (listed, tries) = (manifest.records[index], state.withLock { $0.tries[index, default: 0] })
    guard listed.kind == .file else { throw SourceProblem.changed }
    guard tries < (manifest.isWatched ? SourceLimits.watchRevisions : SourceLimits.revisionPauses.count)
    else {
      throw SourceProblem("it kept changing while it was being sent; send it again")
    }
    var status = try Self.status(of: index, through: &cursor, isFollowed: listed.isFollowed)
    let age = Duration.milliseconds(max(0, Timestamp.now.milliseconds - status.changed.milliseconds))
    if age < SourceLimits.revisionPauses[tries] {
      try await Task.sleep(for: SourceLimits.revisionPauses[tries] - age)
      status = try Self.status(of: index, through: &cursor, isFollowed: listed.isFollowed)
    }
    let (record, traits) = try await look(at: index, status: status)
    // The file's other names would get contents that they do not have here.
    guard manifest.archive?.firstNames[index] == nil || record.inode == listed.inode else {
      throw SourceProblem.changed
    }
    let hasGrown = manifest.isWatched && record.inode == listed.inode && record.size > listed.size
    let beginning = hasGrown ? try? cursor.beginning(of: index, as: record) : nil
    try state.withLock { state in
      state.beginnings[index] = beginning
      guard state.growth.admit(index, from: listed.size, to: record.size, allowance: allowance) else {
        throw SourceProblem("it grew past what the receiver agreed to while it was being sent; send it again")
      }
      (state.records[index], state.tries[index]) = (record, tries + 1)
    }
    var entry = manifest.entry(at: index, as: record)
    if entry.attributes.traits != nil { entry.attributes.traits = traits }
    return entry
  }

  /// What the manifest would hold of a file that now has `status`.
  private func look(at index: Int, status: FileStatus) async throws -> (Manifest.Record, Traits?) {
    var record = manifest.records[index]
    guard manifest.isConfined else {
      let location = manifest.location(of: index)
      record.take(status)
      record = manifest.narrowed(record, at: index)
      var reader = TraitReader()
      return (record, manifest.archive == nil ? nil : reader.traits(of: location, status: status))
    }
    // What has taken the place of a shared file may be something that the share keeps back.
    guard let again = try? await manifest.listAgain?(manifest.path(at: index)),
      let found = again.records.first,
      found.kind == .file
    else { throw SourceProblem.changed }
    (record.size, record.modified, record.permissions) = (found.size, found.modified, found.permissions)
    (record.changed, record.inode) = (found.changed, found.inode)
    return (record, again.entry(at: 0).attributes.traits)
  }

  private static func status(of index: Int, through cursor: inout SourceCursor, isFollowed: Bool) throws
    -> FileStatus
  {
    let found = try? { try cursor.locate(index) }()
    guard let (folder, name) = found, let status = try? folder.status(of: name, followingLink: isFollowed),
      status.kind == .file
    else { throw SourceProblem.changed }
    return status
  }
}
