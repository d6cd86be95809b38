import NearbySystem

/// An entry, as far as its fate depends on it.
struct Newcomer: Hashable {
  /// Which of its names is looked at.
  enum Turn: CaseIterable {
    case own
    /// A numbered one, where nothing of its kind has an earlier one. That copy is the one to keep current.
    case firstOfItsKind
    case later
  }

  var kind: FileStatus.Kind
  var turn: Turn = .own
  /// Whether a mirror names all that the sender has in its folder. Only there may anything make way for it.
  var isInListedFolder: Bool = false
}

/// What a name leads to.
enum Found: Hashable {
  case nothing
  case protected
  case occupant(Occupant)
}

/// Something that has an entry's name, compared with that entry.
struct Occupant: Hashable {
  var kind: FileStatus.Kind
  /// False where it was stored under another spelling, which the file system takes for the same name.
  var isSpeltAlike: Bool = true
  var hasSameContents: Bool = false
  var isNewer: Bool = false
  var lacksAttributes: Bool = false
  /// It cannot be given them in place: they would show under its other names, or it has to become a hard link.
  var needsNewFile: Bool = false
  /// A running transfer has saved or confirmed it, or it is another entry's.
  var isInUse: Bool = false
  /// It was not there when the entry was announced.
  var cameMeanwhile: Bool = false
  var provenance: Provenance = .unknown
}

/// The one place that decides what becomes of a name. It does no I/O.
extension Rules {
  func fate(of newcomer: Newcomer, over found: Found) -> Fate {
    switch found {
    case .nothing:
      return .create
    case .protected:
      return newcomer.turn == .own ? .refuse(.protected) : .number
    case .occupant(let occupant):
      guard occupant.kind == newcomer.kind, occupant.isSpeltAlike else {
        return isMirror ? fate(ofObstacle: occupant, to: newcomer) : .number
      }
      let updates = updatesAttributes && occupant.lacksAttributes
      guard newcomer.kind != .folder else { return .confirm(updates: updates) }
      let ifDifferent = fate(ofDifferent: occupant, at: newcomer.turn)
      guard occupant.hasSameContents else { return ifDifferent }
      if updates, occupant.needsNewFile, case .replace = ifDifferent { return ifDifferent }
      return .confirm(updates: updates && !occupant.needsNewFile && !(keepsNewer && occupant.isNewer))
    }
  }

  /// The fate of something that only the receiver has, in a folder that a mirror lists whole.
  func fate(ofExtra provenance: Provenance) -> Fate { .remove(disposal(of: provenance, isNewer: false)) }

  private func fate(ofDifferent occupant: Occupant, at turn: Newcomer.Turn) -> Fate {
    if conflict == .keep, turn == .own { return .keep(.policy) }
    guard replaces, turn != .later else { return .number }
    if occupant.isInUse { return isMirror ? .refuse(.inUse) : .number }
    if conflict == .overwrite, occupant.cameMeanwhile { return .number }
    return replacement(of: occupant)
  }

  /// A mirror numbers nothing, so what is of another kind or spelling has to make way.
  private func fate(ofObstacle occupant: Occupant, to newcomer: Newcomer) -> Fate {
    if occupant.isInUse { return .refuse(.inUse) }
    guard newcomer.isInListedFolder else { return .refuse(.nameTaken) }
    guard occupant.kind == .folder else { return replacement(of: occupant) }
    return newcomer.kind == .folder ? .respell : .remove(.fullTime)
  }

  private func replacement(of occupant: Occupant) -> Fate {
    let provenance = occupant.cameMeanwhile ? .changed : occupant.provenance
    if conflict == .update, let work = provenance.work(isNewer: occupant.isNewer) { return .keep(work) }
    if keepsNewer, occupant.isNewer { return .keep(.keepNewer) }
    return .replace(disposal(of: provenance, isNewer: occupant.isNewer))
  }

  private func disposal(of provenance: Provenance, isNewer: Bool) -> Fate.Disposal {
    if provenance.work(isNewer: isNewer) != nil { return .receiversWork }
    return provenance == .sendersCopy && !isBackup ? .sendersCopy : .fullTime
  }
}
