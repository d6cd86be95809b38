import NearbyFiles
import NearbySystem

/// Finds the entries whose copies must get fewer permission bits than their modes show, because of an ACL.
///
/// A look costs half as much as the rest of the walk, so a long walk has a second thread do it.
final class PermissionNarrower {
  private struct Item: Sendable {
    let index: Int
    /// Its folder's path, unless `name` is a whole one.
    let folder: BytePath?
    let name: BytePath
    let permissions: UInt16
  }

  private var batch: [Item] = []
  private var helper: Task<Void, any Error>?
  private let waiting: Mailbox<[Item]> = Mailbox(capacity: SourceLimits.waitingAccessBatches)
  private let narrowed: Locked<[Int: UInt16]> = Locked([:])

  deinit { waiting.finish() }

  /// Has a file or folder looked at. It may block.
  func add(_ index: Int, named name: BytePath, in folder: BytePath?, permissions: UInt16) {
    // No list can take anything from what is its owner's alone.
    guard permissions & 0o077 != 0 else { return }
    batch.append(Item(index: index, folder: folder, name: name, permissions: permissions))
    guard batch.count == SourceLimits.accessBatch else { return }
    helper =
      helper
      ?? Task { [waiting, narrowed] in
        try await withOwnThread(named: "nearby-acl") {
          while let batch = try await waiting.next() { Self.look(at: batch, noting: narrowed) }
        }
      }
    if !waiting.offer(batch) { Self.look(at: batch, noting: narrowed) }
    batch = []
  }

  /// The permissions of the entries that have fewer than their modes, by index. It blocks.
  func finish() async -> [Int: UInt16] {
    waiting.finish()
    Self.look(at: batch, noting: narrowed)
    // The helper may be behind, or have got no thread.
    while let batch = waiting.poll() { Self.look(at: batch, noting: narrowed) }
    _ = await helper?.result
    return narrowed.withLock { $0 }
  }

  /// Looks at one file or folder. It blocks.
  static func narrow(_ permissions: UInt16, of path: BytePath) -> UInt16 {
    do {
      return try AccessList(of: path)?.narrowing(permissions) ?? permissions
    } catch {
      // The group's bits may be a mask, so it gets only what everybody has.
      return permissions & (0o707 | permissions << 3 & 0o070)
    }
  }

  private static func look(at items: [Item], noting narrowed: Locked<[Int: UInt16]>) {
    for item in items {
      let permissions = narrow(item.permissions, of: item.folder?.appending(item.name) ?? item.name)
      if permissions != item.permissions { narrowed.withLock { $0[item.index] = permissions } }
    }
  }
}

extension Manifest {
  /// The record with the permissions that its ACL leaves. It blocks.
  ///
  /// A file can still be read after its folder was moved. Its path then tells nothing of its ACL, and it goes on
  /// awaiting that.
  func narrowed(_ record: Record, at index: Int) -> Record {
    var record = record
    let path = location(of: index)
    record.permissions = PermissionNarrower.narrow(record.permissions, of: path)
    do {
      let found = try Folder.current.status(of: path, followingLink: true)
      // Some file systems number their files anew.
      record.awaitsNarrowing = found.map { $0.identity.inode == record.inode || record.matches($0) } != true
    } catch {
      record.awaitsNarrowing = (error as? SystemError)?.code != .nameTooLong
    }
    return record
  }
}
