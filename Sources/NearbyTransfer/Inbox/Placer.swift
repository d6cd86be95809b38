import NearbySystem

/// Finds each entry's place in the inbox: makes folders, looks at what is there, and stages files.
///
/// It throws `SystemError`s, which `Delivery.outcome(of:)` sorts into one entry's and the transfer's.
package final class Placer {
  let delivery: Delivery
  var cursor: FolderCursor
  private var crateCount: Int = 0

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
  ///
  /// - Parameter mayCrate: Whether a folder in a new one may begin as a crate. It must be the same for a whole
  ///   transfer, as a folder in a crate has nowhere else to be made.
  package func enter(_ slot: Slot, attributes: Attributes?, mayCrate: Bool = false) throws -> (Place, Arrival)
  {
    let (place, outcome): (Place, Outcome)
    do {
      if mayCrate, let attributes, let crated = try crate(at: slot, attributes: attributes) { return crated }
      (place, outcome) =
        try slot.place.absence.map { absent(slot, $0) } ?? folder(at: slot, attributes: attributes)
    } catch {
      (place, outcome) = absent(slot, try delivery.outcome(of: error))
    }
    return (place, Arrival(slot, .decided(outcome), isFolder: true))
  }

  /// Nil unless the folder around it is new, and on the inbox's own local disk.
  private func crate(at slot: Slot, attributes: Attributes) throws -> (Place, Arrival)? {
    let outer = slot.place
    guard outer.isNew, !outer.isOnOtherDevice, delivery.wholeFlush != .unknown else { return nil }
    crateCount += 1
    let crate = Crate(number: crateCount, permissions: attributes.permissions | 0o700)
    try mark(Staging.key(for: slot.name, in: outer.savedPath, isFolder: true))
    try stagingFolder().createFolder(crate.key, permissions: crate.permissions)
    let path = outer.savedPath.appending(slot.name)
    delivery.newFolders.withLock { $0.append(path, attributes) }
    let place = Place(
      sentPath: slot.sentPath, savedPath: path, state: .present(isNew: true, isOnOtherDevice: false),
      attributes: attributes, crate: crate)
    return (place, Arrival(slot, .crated(crate), isFolder: true))
  }

  /// A mark in the staging folder lets a resumed transfer know its own folders, and set their attributes.
  private func mark(_ key: BytePath) throws {
    _ = try ignoring(.exists) { try stagingFolder().createFile(key, permissions: 0o600) }
  }

  private func absent(_ slot: Slot, _ outcome: Outcome) -> (Place, Outcome) {
    let inherited = outcome.status == .different ? Outcome(.missing) : outcome
    let path = slot.place.savedPath.appending(slot.name)
    return (Place(sentPath: slot.sentPath, savedPath: path, state: .absent(inherited)), outcome)
  }

  private func folder(at slot: Slot, attributes: Attributes?) throws -> (Place, Outcome) {
    for name in slot.names(isFolder: true) {
      if let result = try folder(named: name, at: slot, attributes: attributes) { return result }
    }
    preconditionFailure("the names have no end")
  }

  /// Nil when something other than a folder has the name.
  private func folder(named name: FileName, at slot: Slot, attributes: Attributes?) throws -> (
    Place, Outcome
  )? {
    let outer = slot.place
    let parent = try cursor.open(outer.savedPath)
    var found = outer.isNew ? nil : try parent.status(of: name.raw)
    var markKey: BytePath?
    if delivery.intent == .check {
      if found == nil { return absent(slot, Outcome(name == slot.name ? .missing : .different)) }
    } else if attributes != nil {
      markKey = Staging.key(for: name, in: outer.savedPath, isFolder: true)
    }
    let isMarked = try markKey.flatMap(delivery.staging.adopt) != nil
    if found == nil {
      if let markKey { try mark(markKey) }
      // The owner's own bits stay on until the end, or nothing could be put in it.
      let permissions = (attributes?.permissions ?? 0o777) | 0o700
      let created: Void? = try delivery.changing(parent, of: outer) {
        try ignoring(.exists) { try parent.createFolder(name.raw, permissions: permissions) }
      }
      if created == nil {
        guard let rival = try parent.status(of: name.raw) else { return nil }
        found = rival
      }
    }
    if let found, try !canMerge(with: found, in: outer) { return nil }

    let path = outer.savedPath.appending(name)
    let isElsewhere = try found.map { try $0.identity.device != delivery.root.status().identity.device }
    let state = Place.State.present(
      isNew: found == nil, isOnOtherDevice: isElsewhere ?? outer.isOnOtherDevice)
    let place = Place(sentPath: slot.sentPath, savedPath: path, state: state, attributes: attributes)
    if let found, !isMarked { return (place, .identical(to: name, found)) }
    if let attributes { delivery.newFolders.withLock { $0.append(path, attributes) } }
    return (place, Outcome(.saved, name: name))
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
