import NearbySystem

/// The names that a folder held before the transfer, where its file system may take two names for one.
///
/// There, that a name finds a file does not make it the file of that name, and inode numbers cannot tell either.
struct Spellings {
  private let listed: Set<BytePath>
  /// The entry that each listed name belongs to, for file systems that list all in one letter case.
  private var owners: [BytePath: FileName] = [:]

  init(listed: [BytePath]) { self.listed = Set(listed) }

  /// Whether what `name` finds was stored under that name, and is no other entry's.
  ///
  /// - Parameters:
  ///   - name: The entry's own name, or a numbered one.
  ///   - entry: The entry's own name.
  ///   - isClaiming: Whether it is the entry's from now on.
  ///   - stored: How the file system would list `name`.
  mutating func belongs(
    _ name: FileName, to entry: FileName, isClaiming: Bool, stored: () throws -> BytePath?
  ) rethrows -> Bool {
    guard !listed.isEmpty, let spelling = listed.contains(name.raw) ? name.raw : try stored(),
      listed.contains(spelling), owners[spelling] ?? entry == entry
    else { return false }
    if isClaiming { owners[spelling] = entry }
    return true
  }

  /// The listed name that `name` is, or is another spelling of.
  func spelling(of name: FileName) -> FileName? {
    guard !listed.contains(name.raw) else { return name }
    let folded = name.raw.folded
    return listed.first { $0.folded == folded }.flatMap { try? FileName(bytes: $0.bytes) }
  }
}

/// What a name in a folder leads to, for one entry.
enum Occupant {
  case none
  /// Something that is not the entry's to compare with, merge with or replace.
  case other
  case protected
  /// It is of the entry's kind, and was stored under that very name.
  case namesake(FileStatus)
}

extension InboxWriter {
  /// Looks up one of the names of `destination` in its folder. The first look must come before the transfer puts
  /// anything in a folder that is not new.
  func occupant(
    of name: FileName, for destination: EntryDestination, kind: FileStatus.Kind, in folder: Folder,
    isClaiming: Bool
  ) throws -> Occupant {
    let isApart = try withSpellings(of: destination.parent, in: folder) { _ in } == nil
    guard let found = try folder.status(of: name.raw) else { return .none }
    guard !protected.contains(found) else { return .protected }
    guard found.kind == kind else { return .other }
    guard !isApart else { return .namesake(found) }
    let isOwn = try withSpellings(of: destination.parent, in: folder) { spellings in
      try spellings.belongs(name, to: destination.name, isClaiming: isClaiming) {
        // A check may write nothing, so it cannot try the name out.
        intent.onlyCompares ? BytePath(name.raw.folded) : try destination.parent.area.storedSpelling(of: name)
      }
    }
    return isOwn == true ? .namesake(found) : .other
  }

  /// Nil where the folder keeps names apart.
  func withSpellings<Result>(
    of target: TargetFolder, in folder: Folder, _ body: (inout Spellings) throws -> Result
  ) throws -> Result? {
    try target.notes.withLock { notes in
      if notes.spellings == nil {
        let list = { target.facts.isNew ? [] : try ignoring(.accessDenied, from: folder.names) ?? [] }
        notes.spellings = .some(folder.keepsNamesApart ? nil : Spellings(listed: try list()))
      }
      guard var spellings = notes.spellings.take() ?? nil else {
        notes.spellings = .some(nil)
        return nil
      }
      defer { notes.spellings = spellings }
      return try body(&spellings)
    }
  }
}
