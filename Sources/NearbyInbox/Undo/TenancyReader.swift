import NearbyFiles
import NearbySystem

/// Finds on the disk and in the record what has stood at a path and below it. It follows no link, and it blocks.
///
/// With an `owner` it finds only what that sender's transfers saved, and nobody has changed since.
struct TenancyReader {
  private(set) var tenancies: [Tenancy] = []
  /// Versions that were overwritten by somebody else, and so never reached the trash.
  private(set) var lost: [Tenancy] = []
  /// The folders that cannot be listed.
  private(set) var unreadable: [BytePath] = []

  private let record: FileRecord?
  private let owner: String?

  init(_ file: RecordFile?, owner: String?) {
    (record, self.owner) = (file.map { FileRecord(in: $0, inbox: "/", sender: owner ?? "") }, owner)
  }

  mutating func add(standingAt path: BytePath) throws { try add(path, lyingAt: path, end: nil) }

  mutating func add(_ spot: TrashSpot) throws {
    let location = spot.location
    guard let item = spot.item else {
      guard let time = TrashName.time(in: spot.time)?.milliseconds else { return }
      let start = tenancies.count
      try add(
        spot.origin, lyingAt: location, end: Tenancy.End(began: time, time: time + 999, isRemoval: false))
      // Such a trash says only when things went. Its folders may be no more than the way to them.
      let found = tenancies[start...].filter { !$0.isFolder }
      tenancies[start...] = ArraySlice(
        found.map { tenancy in
          var guess = tenancy
          guess.since = min(tenancy.status?.modified.milliseconds ?? time, time - 1)
          guess.end?.isRemoval = (try? Folder.current.status(of: tenancy.path)) == nil
          return guess
        })
      return
    }
    guard item.isFolder || item.originLength == spot.origin.bytes.count else { return }
    guard let status = try? Folder.current.status(of: location) else {
      var whole = spot
      whole.origin = BytePath(spot.origin.bytes.prefix(item.originLength))
      guard owner == nil || item.end.tookOwnCopy, (try? Folder.current.status(of: whole.location)) == nil
      else {
        return
      }
      return tenancies.append(Tenancy(path: spot.origin, since: item.since, end: item.end))
    }
    guard !item.isFolder else { return try add(spot.origin, lyingAt: location, end: item.end) }
    let isUnchanged = item.version == (status.size, status.modified.wrappingNanoseconds)
    guard owner == nil || (item.end.tookOwnCopy && isUnchanged), status.kind != .folder else { return }
    tenancies.append(
      Tenancy(path: spot.origin, since: item.since, end: item.end, location: location, status: status))
  }

  private mutating func add(_ path: BytePath, lyingAt location: BytePath, end: Tenancy.End?) throws {
    guard let name = location.lastComponent, (try? location.parent.resolved()) == location.parent,
      let outer = try? Folder.current.enterFolder(location.parent)
    else { return }
    try add([name], in: outer, at: location.parent, end: end, depth: 0) { _ in path }
  }

  /// `folder` lies at `place`, and `origin` gives the path that a name in it has had.
  private mutating func add(
    _ names: [BytePath], in folder: Folder, at place: BytePath, end: Tenancy.End?, depth: Int,
    origin: (BytePath) -> BytePath
  ) throws {
    try Task.checkCancellation()
    let notes = record?.notes(inFolder: place, named: names.count == 1 ? names[0] : nil) ?? [:]
    for name in names where FileName.fault(in: name.bytes) == nil {
      guard let status = try? folder.status(of: name), [.file, .link, .folder].contains(status.kind) else {
        continue
      }
      let (path, location, isFolder) = (origin(name), place.appending(name), status.kind == .folder)
      let all = (isFolder ? record?.notes(inFolder: location, named: "")[""] : notes[name]) ?? []
      let noted = all.filter { $0.since != 0 && (owner == nil || $0.isOfThisSender) }
      let current = noted.filter {
        isFolder || ($0.size, $0.modified) == (status.size, status.modified.wrappingNanoseconds)
      }
      let changed = status.changed.milliseconds
      if owner == nil || !current.isEmpty {
        let since = current.map(\.since).min() ?? (isFolder ? status.modified.milliseconds : changed)
        tenancies.append(
          Tenancy(path: path, since: since, end: end, location: location, status: status, isFolder: isFolder))
      }
      if current.isEmpty, let since = noted.map(\.since).min() {
        // It was edited in place.
        lost.append(
          Tenancy(path: path, since: since, end: .init(began: changed, time: changed, isRemoval: false)))
      }
      guard isFolder, depth + 1 < FileLimits.pathDepth else { continue }
      guard let inner = try? folder.openFolder(name), let children = try? inner.names() else {
        if owner == nil || !current.isEmpty { unreadable.append(path) }
        continue
      }
      try add(children, in: inner, at: location, end: end, depth: depth + 1, origin: path.appending)
    }
  }
}
