import NearbySystem

/// A mirror numbers nothing. What has an entry's name and is of another kind, or spelling, makes way for it.
extension EntryStager {
  /// Notes what stands in the way of a file or link. A folder goes last, as an extra, and the entry waits for that.
  func noteObstacle(to destination: EntryDestination, in folder: Folder, existing: inout ExistingCopies)
    throws
  {
    let status = try obstacle(to: destination, in: folder)
    guard status.kind == .folder else {
      existing.occupant = (destination.name, status)
      return
    }
    existing.isBehindFolder = true
    destination.parent.notes.withLock { $0.foldersInTheWay.append(destination.name) }
  }

  /// Moves to the trash what stands in the way of a folder.
  func removeObstacle(toFolder destination: EntryDestination, in folder: Folder, attributes: Attributes?)
    throws
  {
    guard writer.intent == .mirror else { throw EntryRefusal(outcome: Outcome(.different)) }
    let (status, target) = (try obstacle(to: destination, in: folder), destination.parent)
    guard !writer.leavesAlone(status, for: attributes?.modified) else { throw EntryRefusal(outcome: .newer) }
    guard status.kind != .folder, !writer.inbox.writers.isConfirmed(status, as: destination.name, in: target)
    else {
      throw EntryRefusal(outcome: .nameTaken)
    }
    try writer.changing(folder, of: target) {
      _ = try writer.trash.take(destination.name, from: folder, at: target.savedPath())
    }
  }

  /// Only what lies in a folder that is listed whole may be made to go, and so nothing at the top level.
  private func obstacle(to destination: EntryDestination, in folder: Folder) throws -> FileStatus {
    guard destination.parent.notes.withLock({ $0.isListedWhole }),
      let status = try folder.status(of: destination.name.raw)
    else { throw EntryRefusal(outcome: writer.intent == .mirror ? .nameTaken : Outcome(.different)) }
    return status
  }
}
