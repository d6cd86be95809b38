import NearbyFiles
import NearbySystem

/// The names that a folder held before the transfer, where its file system may take two names for one.
///
/// There, that a name finds a file does not make it the file of that name, and inode numbers cannot tell either.
struct Spellings {
  private var listed: Set<BytePath>
  /// The entry that each listed name belongs to, for file systems that list all in one letter case.
  private var owners: [BytePath: FileName] = [:]
  /// The first entry of each `folded` name.
  private var entries: [String: FileName] = [:]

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

  mutating func isTwin(_ entry: FileName) -> Bool {
    let first = entries[entry.raw.folded] ?? entry
    entries[entry.raw.folded] = first
    return first != entry
  }

  /// Takes note that what was listed as `old` now has `name`.
  mutating func note(_ old: FileName, respeltAs name: FileName) {
    listed.remove(old.raw)
    listed.insert(name.raw)
  }

  /// The listed name that `name` is, or is another spelling of.
  func spelling(of name: FileName) -> FileName? {
    guard !listed.contains(name.raw) else { return name }
    let folded = name.raw.folded
    return listed.first { $0.folded == folded }.flatMap { try? FileName(bytes: $0.bytes) }
  }
}

extension TargetFolder {
  /// Takes note of an entry's name, and returns whether an earlier entry's may be the same one here.
  func noteSpelling(of name: FileName, in folder: Folder) throws -> Bool {
    try withSpellings(in: folder) { $0.isTwin(name) } ?? false
  }

  /// Nil where the folder keeps names apart.
  func withSpellings<Result>(in folder: Folder, _ body: (inout Spellings) throws -> Result) throws -> Result?
  {
    try notes.withLock { notes in
      if notes.spellings == nil {
        let list = { self.facts.isNew ? [] : try ignoring(.accessDenied, from: folder.names) ?? [] }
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
