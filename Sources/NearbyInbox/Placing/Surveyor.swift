import NearbyFiles
import NearbySystem

/// Looks at what stands under an entry's names, and puts each to the planner. One thread uses it, and it blocks.
final class Surveyor {
  /// What is known of an entry's contents.
  struct Contents {
    /// The file that it has to be a further name of.
    var identity: FileStatus.Identity?
    /// Whether something of its kind has the same. The answer counts only for a candidate.
    var areIn: (_ name: FileName, FileStatus, _ isCandidate: Bool) throws -> Bool = { _, _, _ in false }
  }

  /// When a look is taken.
  enum Moment {
    case announcement
    /// With the placement that was found at the announcement, if anything was looked for.
    case publication(after: Placement?)
  }

  let writer: InboxWriter
  var cursor: FolderCursor

  init(_ writer: InboxWriter) {
    self.writer = writer
    cursor = FolderCursor(root: writer.root)
  }

  /// Goes through the entry's names until one has another fate than `number`.
  ///
  /// The first look must come before the transfer puts anything in a folder that is not new.
  func place(_ arrival: Arrival, at moment: Moment, contents: Contents = Contents()) throws -> Placement {
    let (destination, rules) = (arrival.destination, writer.rules)
    let folder = try cursor.open(destination.parent)
    var newcomer = Newcomer(
      kind: arrival.kind,
      isInListedFolder: rules.isMirror && destination.parent.notes.withLock(\.isListedWhole))
    var (counter, kept): (Int, Placement?) = (0, nil)
    while true {
      counter += 1
      if counter == 2, kept == nil, case .publication(let earlier) = moment, earlier?.status == nil {
        counter = try destination.nextCounter(in: folder)
      }
      guard let name = destination.name(numbered: counter, isFolder: arrival.kind == .folder) else {
        continue
      }
      let (placement, isNamesake) = try judge(
        name, counter: counter, in: folder, as: newcomer, arrival, at: moment, contents: contents)
      switch placement.fate {
      case .create: return kept ?? placement
      // A numbered copy may still be the same file.
      case .keep(.policy): kept = placement
      case .number: break
      default: return placement
      }
      newcomer.turn = isNamesake || newcomer.turn == .later ? .later : .firstOfItsKind
    }
  }

  /// The fate of a file or link that has been found to have the entry's contents, as it now is.
  func fate(ofIdentical status: FileStatus, named name: FileName, in folder: Folder, _ arrival: Arrival)
    -> Fate
  {
    var occupant = Occupant(kind: status.kind, hasSameContents: true)
    compare(status, named: name, in: folder, with: arrival, to: &occupant)
    return writer.rules.fate(of: Newcomer(kind: arrival.kind, turn: .later), over: .occupant(occupant))
  }

  /// Whether `found` is the file that was `seen` under that name. FUSE and FAT may number a file anew at any time.
  func isStill(_ seen: FileStatus, _ found: FileStatus, named name: FileName, in target: TargetFolder) -> Bool
  {
    guard found.kind == seen.kind else { return false }
    guard found.identity != seen.identity else { return true }
    return !target.area.isNative
      && (found.size, found.modified, found.changed) == (seen.size, seen.modified, seen.changed)
      && !writer.inbox.writers.isConfirmed(found, as: name, in: target)
  }

  private func judge(
    _ name: FileName, counter: Int, in folder: Folder, as newcomer: Newcomer, _ arrival: Arrival,
    at moment: Moment, contents: Contents
  ) throws -> (Placement, isNamesake: Bool) {
    let (target, rules) = (arrival.destination.parent, writer.rules)
    let isTwin = try target.noteSpelling(of: arrival.destination.name, in: folder)
    func placement(_ found: Found) -> Placement {
      Placement(name: name, counter: counter, fate: rules.fate(of: newcomer, over: found))
    }
    guard let status = try folder.status(of: name.raw) else { return (placement(.nothing), false) }
    guard !writer.protected.contains(status) else { return (placement(.protected), false) }

    var occupant = Occupant(kind: status.kind)
    let isReplaceable = rules.replaces && newcomer.turn != .later
    if status.kind == arrival.kind {
      let isClaiming = counter == 1 || isReplaceable || arrival.kind == .folder
      occupant.isSpeltAlike = try isStored(as: name, for: arrival, in: folder, isClaiming: isClaiming)
    }
    let isNamesake = status.kind == arrival.kind && occupant.isSpeltAlike
    let isSameSize =
      isNamesake && (status.size == arrival.size || arrival.size == nil || arrival.kind == .folder)
    compare(status, named: name, in: isSameSize ? folder : nil, with: arrival, to: &occupant)
    if let identity = contents.identity, identity != status.identity {
      (occupant.lacksAttributes, occupant.needsNewFile) = (true, true)
    }
    var since = status.changed.milliseconds
    if isReplaceable, status.kind != .folder || !isNamesake {
      occupant.isInUse =
        (isTwin && !isNamesake) || writer.inbox.writers.isConfirmed(status, as: name, in: target)
      let stamp = counter == 1 && status.kind == .file ? arrival.evidence.on(status) : .none
      (occupant.provenance, since) = writer.provenance(
        of: status, named: name, in: target.savedPath(), stamp: stamp)
      if case .publication(let earlier) = moment {
        let seen = earlier?.name == name ? earlier?.status : nil
        occupant.cameMeanwhile = seen.map { !isStill($0, status, named: name, in: target) } ?? true
        if seen?.hasSizeAndTime(of: status) == false { occupant.provenance = .changed }
      }
    }
    if isNamesake, arrival.kind != .folder {
      var same = occupant
      same.hasSameContents = true
      let isCandidate = if case .confirm = placement(.occupant(same)).fate { isSameSize } else { false }
      if try contents.areIn(name, status, isCandidate), isCandidate { occupant = same }
    }
    var result = placement(.occupant(occupant))
    (result.status, result.since, result.isOwn) = (
      status, since, [.sendersCopy, .touchedCopy].contains(occupant.provenance)
    )
    return (result, isNamesake)
  }

  /// Compares times, and with a `folder` all attributes.
  private func compare(
    _ status: FileStatus, named name: FileName, in folder: Folder?, with arrival: Arrival,
    to occupant: inout Occupant
  ) {
    let (attributes, area) = (arrival.attributes, arrival.destination.parent.area)
    occupant.isNewer = attributes.modified.map { status.modified > $0 } ?? false
    // A file system without modes of its own would never have the right ones.
    guard let folder, writer.rules.updatesAttributes, area.isNative || writer.rules.isCarriedOut else {
      return
    }
    let changes = attributes.changes(to: status, in: area)
    // A folder's time is no news, as it follows from what the folder holds.
    occupant.lacksAttributes = status.kind == .folder ? changes.permissions != nil : !changes.isEmpty
    if !occupant.lacksAttributes, status.kind != .link, let traits = attributes.traits {
      occupant.lacksAttributes = (try? writer.traits.lacks(traits, folder.openFile(name.raw))) == true
    }
    occupant.needsNewFile = status.kind != .folder && status.nameCount > 1
  }

  /// Whether what `name` finds was stored under that very name, and is no other entry's.
  private func isStored(as name: FileName, for arrival: Arrival, in folder: Folder, isClaiming: Bool) throws
    -> Bool
  {
    let target = arrival.destination.parent
    return try target.withSpellings(in: folder) { spellings in
      try spellings.belongs(name, to: arrival.destination.name, isClaiming: isClaiming) {
        // A check may write nothing, so it cannot try the name out.
        writer.rules.isCarriedOut ? try target.area.storedSpelling(of: name) : BytePath(name.raw.folded)
      }
    } ?? true
  }
}

extension FileStatus {
  /// Whether it is unchanged, as far as every file system can tell.
  func hasSizeAndTime(of other: FileStatus) -> Bool {
    (kind, size, modified) == (other.kind, other.size, other.modified)
  }

  /// The same, and the very same file. A new name changes only its ctime.
  func isVersion(of other: FileStatus) -> Bool { identity == other.identity && hasSizeAndTime(of: other) }
}
