public import NearbyFiles
import NearbySystem

/// The files and folders that others may read. Nothing is kept of them: each call looks at the disk anew.
///
/// A shared path is resolved once, here. After that no link is followed, on the way to it or within it.
package struct SharedTree: Sendable {
  /// The shared paths, by the names that fetchers know them by.
  private let roots: [FileName: BytePath]
  private let options: Source.Options
  private let protectedPaths: [LocalPath]

  /// The names at the top, in the order given.
  package let names: [FileName]

  /// - Throws: `NearbyError` with the code `unreadableSource` for a path that cannot be shared.
  package init(_ paths: [LocalPath], options: Source.Options, protecting protectedPaths: [LocalPath])
    async throws
  {
    var selection = options
    (selection.followsLinks, selection.followsRules, selection.namedPathCount) = (false, true, paths.count)
    (selection.knownDisks, selection.forgetsMissingDisks) = (KnownDisks(storedAt: options.diskFile), false)
    self.options = selection
    self.protectedPaths = protectedPaths
    (names, roots) = try await withOwnThread(named: "nearby-walk") { [selection] in
      var (names, roots): ([FileName], [FileName: BytePath]) = ([], [:])
      for path in paths {
        let (name, root) = try Self.resolve(path.raw)
        guard roots[name] != root else { continue }
        guard roots.updateValue(root, forKey: name) == nil else {
          throw Self.refusal(path.raw, "another path is named '\(name)' too; share the folder above it")
        }
        var cursor = try ShareCursor(options: selection, protecting: protectedPaths, roots: [root])
        guard try cursor.go(to: root, named: name, then: []) != nil else {
          throw Self.refusal(
            path.raw, "it is excluded, holds this device's settings, or is no file or folder")
        }
        names.append(name)
      }
      // A disk may go before anybody has fetched from it.
      let (mounts, disks) = (MountTable.current, selection.knownDisks)
      for root in roots.values {
        if options.forgetsMissingDisks { disks?.forget(disks?.missing(around: root) ?? []) }
        for place in [root] + mounts.points.filter(root.holds) { disks?.remember(diskOf: place) }
      }
      return (names, roots)
    }
  }

  /// Walks `paths`, or all that is shared if there are none. Each becomes a top-level entry.
  ///
  /// - Throws: `NearbyError` with the code `notShared`. Its message may be told to the fetcher.
  package func source(
    of paths: [RelativePath], excluding exclusions: [[UInt8]] = [], asArchive: Bool = false,
    heedingDisks: Bool = false
  )
    async throws -> Source
  {
    var walking = options
    walking.fetchExclusions = exclusions
    (walking.isArchive, walking.onlyLearnsDisks) = (asArchive, !heedingDisks)
    let wanted = paths.isEmpty ? names.map(RelativePath.top.appending) : paths
    let byName = Dictionary(wanted.compactMap { path in path.components.last.map { ($0, path) } }) { $1 }
    var source = try await withOwnThread(named: "nearby-walk") { [walking] in
      try await Source {
        try walking.withCurrentRules { try walk(byName, areDemanded: !paths.isEmpty, options: $0) }
      }
    }
    source.manifest.listAgain = { sent in
      guard let top = sent.components.first.flatMap({ byName[$0] }) else { throw SourceProblem.changed }
      let path = RelativePath(components: top.components + sent.components.dropFirst())
      return try await self.source(of: [path], asArchive: asArchive).manifest
    }
    source.filterAround = { [options = source.options] name in
      var cursor = try makeCursor(options)
      guard let path = byName[name], try locate(path, with: &cursor) != nil else {
        throw SourceProblem.changed
      }
      return cursor.filter.narrowed(by: exclusions.isEmpty ? nil : FetchExclusions(exclusions), within: path)
    }
    return source
  }

  /// Passes `body` what is in the folder at `path`, at depth 1; or the file or link at `path`, at depth 0.
  /// It blocks.
  package func list(_ path: RelativePath, _ body: (Entry) async throws -> Void) async throws {
    guard path != .top else {
      let entries = try options.withCurrentRules { options in
        var cursor = try makeCursor(options)
        return try names.compactMap { try locate(path.appending($0), with: &cursor)?.entry(depth: 1) }
      }
      for entry in entries { try await body(entry) }
      return
    }
    let (inside, place, entered) = try options.withCurrentRules { options in
      var cursor = try makeCursor(options)
      guard let place = try locate(path, with: &cursor) else { throw NearbyError.notShared(path) }
      let folder = place.status.kind == .folder ? try cursor.enter(place) : nil
      return (cursor, place, folder)
    }
    guard let folder = entered else { return try await body(place.entry(depth: 0)) }
    var cursor = inside
    let listing = try folder.handle.names()
    guard listing.count <= FileLimits.listedEntries else {
      throw NearbyError(
        .limitExceeded, "'\(path)' holds over \(FileLimits.listedEntries) entries; fetch it unlisted")
    }
    for name in listing where FileName.fault(in: name.bytes) == nil {
      if let child = try cursor.look(at: FileName(checked: name.bytes), in: folder) {
        try await body(child.entry(depth: 1))
      }
    }
  }

  /// Unless the paths `areDemanded`, those that are gone are passed over.
  private func walk(_ paths: [FileName: RelativePath], areDemanded: Bool, options: Source.Options) throws
    -> TreeWalker
  {
    var cursor = try makeCursor(options)
    var walker = try TreeWalker(options: options, hiding: cursor.protection)
    let unwanted = options.fetchExclusions.isEmpty ? nil : FetchExclusions(options.fetchExclusions)
    for path in FileName.inSendingOrder(Array(paths.keys)).compactMap({ paths[$0] }) {
      let names = path.components
      let location = names.first.flatMap { roots[$0] }.map {
        names.dropFirst().reduce($0) { $0.appending($1.raw) }
      }
      if let location, let name = names.last, walker.disks?.absence(at: location) == DiskSurvey.missingDisk,
        try names.count == 1 || locate(path, with: &cursor) != nil
      {
        try walker.manifest.append(name, in: nil, status: nil, detail: .away(DiskSurvey.missingDisk))
      } else if let place = try locate(path, with: &cursor) {
        try walker.add(place, filteredBy: cursor.filter.narrowed(by: unwanted, within: path))
      } else if areDemanded {
        throw NearbyError.notShared(path)
      }
    }
    guard !walker.manifest.indices.isEmpty else {
      throw NearbyError(.notShared, "all that was shared is gone")
    }
    return walker
  }

  private func makeCursor(_ options: Source.Options) throws -> ShareCursor {
    try ShareCursor(options: options, protecting: protectedPaths, roots: Array(roots.values))
  }

  private func locate(_ path: RelativePath, with cursor: inout ShareCursor) throws -> ShareCursor.Place? {
    guard let name = path.components.first, let root = roots[name] else { return nil }
    return try cursor.go(to: root, named: name, then: path.components.dropFirst())
  }

  private static func resolve(_ path: BytePath) throws -> (FileName, BytePath) {
    let root: BytePath
    do { root = try path.resolved() } catch { throw refusal(path, "\(error); check the path") }
    guard root.components.allSatisfy({ FileName.fault(in: $0.bytes) == nil }) else {
      throw refusal(path, "unfinished and removed files are not shared")
    }
    let isUnnamed = [nil, ".", ".."].contains(path.lastComponent)
    return (try FileName(bytes: ((isUnnamed ? root : path).lastComponent ?? "root").bytes), root)
  }

  private static func refusal(_ path: BytePath, _ reason: String) -> NearbyError {
    NearbyError(.unreadableSource, "cannot share '\(path)': \(reason)")
  }
}

extension NearbyError.Code {
  /// A share has nothing at that path, or keeps it back.
  public static let notShared: Self = Self(rawValue: "not_shared")
}

extension NearbyError {
  /// The same for what is missing and what is hidden, so that the one cannot be told from the other.
  fileprivate static func notShared(_ path: RelativePath) -> NearbyError {
    NearbyError(.notShared, "'\(path)' is not shared")
  }
}
