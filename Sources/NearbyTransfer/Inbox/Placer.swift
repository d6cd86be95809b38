import NearbySystem

/// Finds each entry's place in the inbox: makes folders, looks at what is there, and stages files.
///
/// It throws `SystemError`s, which `Delivery.outcome(of:)` sorts into one entry's and the transfer's.
package final class Placer {
  let delivery: Delivery
  var cursor: FolderCursor

  package init(_ delivery: Delivery) {
    self.delivery = delivery
    cursor = FolderCursor(root: delivery.root)
  }

  /// Makes the folder into which the whole transfer goes, and flushes it. It keeps default attributes.
  package func base(_ path: RelativePath) throws -> Place {
    var place = Place(sentPath: .top, savedPath: .top, state: .present(isNew: false, isOnOtherDevice: false))
    do {
      for name in path.components where place.absence == nil {
        let (inner, outcome) = try folder(at: place.slot(for: name), attributes: nil)
        if outcome.status == .saved, delivery.inbox.options.flushes {
          try cursor.open(place.savedPath).flushNames()
        }
        place = inner
      }
    } catch {
      throw delivery.inbox.failure(error)
    }
    return Place(sentPath: .top, savedPath: place.savedPath, state: place.state)
  }

  /// Whether any file of `offer` may have a partial, or something under its name.
  func mayHold(_ offer: Offer, in base: Place) throws -> Bool {
    if delivery.staging.hasAdoptable || base.absence != nil { return true }
    let folder = try cursor.open(base.savedPath)
    if offer.otherNameCount > 0 { return try !folder.names().isEmpty }
    return offer.names.contains { name in
      do { return try folder.status(of: name.raw) != nil } catch { return true }
    }
  }

  /// Makes a folder or merges with one. Where something else has the name, it takes a numbered one.
  package func enter(_ slot: Slot, attributes: Attributes?) throws -> (Place, Arrival) {
    let (place, outcome): (Place, Outcome)
    do {
      (place, outcome) =
        try slot.place.absence.map { absent(slot, $0) } ?? folder(at: slot, attributes: attributes)
    } catch {
      (place, outcome) = absent(slot, try delivery.outcome(of: error))
    }
    return (place, Arrival(slot, .decided(outcome), isFolder: true))
  }

  private func absent(_ slot: Slot, _ outcome: Outcome) -> (Place, Outcome) {
    let inherited = outcome.status == .different ? Outcome(.missing) : outcome
    let path = slot.place.savedPath.appending(slot.name)
    return (Place(sentPath: slot.sentPath, savedPath: path, state: .absent(inherited)), outcome)
  }

  private func folder(at slot: Slot, attributes: Attributes?) throws -> (Place, Outcome) {
    let parent = try cursor.open(slot.place.savedPath)
    for name in slot.names(isFolder: true) {
      let path = slot.place.savedPath.appending(name)
      // The mark lets a resumed transfer know that the folder is its own, and so set its attributes.
      let mark = attributes.map { _ in Staging.key(for: name, in: slot.place.savedPath, isFolder: true) }
      let isChecking = delivery.intent == .check
      var isOwn = try !isChecking && mark.flatMap(delivery.staging.adopt) != nil
      var isNew = false
      var found = slot.place.isNew ? nil : try parent.status(of: name.raw)
      if found == nil {
        if isChecking { return absent(slot, Outcome(name == slot.name ? .missing : .different)) }
        if let mark, !isOwn {
          _ = try ignoring(.exists) { try stagingFolder().createFile(mark, permissions: 0o600) }
        }
        // The owner's own bits stay on until the end, or nothing could be put in it.
        let permissions = (attributes?.permissions ?? 0o777) | 0o700
        isNew = try ignoring(.exists) { try parent.createFolder(name.raw, permissions: permissions) } != nil
        isOwn = isNew
        if !isNew { found = try parent.status(of: name.raw) }
      }
      guard try isNew || found.map({ try canMerge(with: $0, in: slot.place) }) == true else { continue }
      if isOwn, let attributes { delivery.newFolders.withLock { $0.append((path, attributes)) } }
      let isElsewhere = try found.map { try $0.identity.device != delivery.root.status().identity.device }
      let state = Place.State.present(
        isNew: isNew, isOnOtherDevice: isElsewhere ?? slot.place.isOnOtherDevice)
      return (
        Place(sentPath: slot.sentPath, savedPath: path, state: state),
        Outcome(isOwn ? .saved : .identical, name: name)
      )
    }
    preconditionFailure("the names have no end")
  }

  /// The hidden folder may answer to other names, such as FAT's short ones, so it is known by its inode.
  private func canMerge(with found: FileStatus, in place: Place) throws -> Bool {
    guard found.kind == .folder else { return false }
    guard place.savedPath == .top else { return true }
    return try delivery.root.status(of: FileName.partialFolder)?.identity != found.identity
  }

  /// Without a staging folder no file can arrive, so its failure is the transfer's.
  func stagingFolder() throws -> Folder {
    do { return try delivery.staging.folder() } catch { throw delivery.inbox.failure(error) }
  }
}
