package import NearbyFiles
package import NearbySystem

extension Source {
  /// One entry of a tree whose parts lie in different places.
  package enum Part: Sendable {
    /// It has to be at this absolute path, with no link on the way, and to be as `status` has it.
    case found(at: BytePath, FileStatus)
    case unavailable(reason: String)
  }

  /// Puts a tree together. A folder that has no part takes after the one in which its first entry lies, and what
  /// would lie below a file is left out. It blocks.
  package init(assembling parts: [RelativePath: Part], asArchive: Bool) throws {
    var children: [RelativePath: Set<FileName>] = [:]
    for path in parts.keys {
      for depth in path.components.indices.reversed() {
        let outer = RelativePath(components: Array(path.components[..<depth]))
        guard children[outer, default: []].insert(path.components[depth]).inserted else { break }
      }
    }
    var manifest = Manifest(features: asArchive ? .archive : [])
    manifest.isConfined = true

    func standIn(for path: RelativePath) -> (BytePath, FileStatus)? {
      let location =
        children[path]?.lazy.map(path.appending).compactMap { inner -> BytePath? in
          if case .found(let location, _) = parts[inner] { location } else { standIn(for: inner)?.0 }
        }.first?.parent ?? "/"
      return (try? Folder.current.status(of: location)).map { (location, $0) }
    }

    func add(_ path: RelativePath, named name: FileName, in parent: Int?) throws {
      var part = parts[path]
      if case .found = part {
      } else if let (location, status) = children[path] == nil ? nil : standIn(for: path) {
        part = .found(at: location, status)
      }
      guard case .found(let location, let status) = part else {
        if case .unavailable(let reason) = part {
          try manifest.append(name, in: parent, status: nil, detail: .unavailable(reason))
        }
        return
      }
      let index = try manifest.append(name, in: parent, lyingAt: location, status: status)
      guard status.kind == .folder else { return }
      for child in FileName.inSendingOrder(Array(children[path] ?? [])) {
        try add(path.appending(child), named: child, in: index)
      }
    }

    for name in FileName.inSendingOrder(Array(children[.top] ?? [])) {
      try add(RelativePath.top.appending(name), named: name, in: nil)
    }
    self = .empty
    self.manifest = manifest
  }
}

extension Manifest {
  fileprivate mutating func append(
    _ name: FileName, in parent: Int?, lyingAt location: BytePath, status: FileStatus
  ) throws -> Int {
    try Task.checkCancellation()
    guard status.kind != .link else {
      let target = Result {
        let (folder, name) = try Folder.holding(linkFree: location)
        return Detail.link(try folder.linkTarget(of: name))
      }
      let detail = (try? target.get()) ?? .unavailable(SourceProblem.changed.description)
      return try append(name, in: parent, status: status, detail: detail)
    }
    let index = try append(name, in: parent, status: status)
    origins[index] = location
    if archive == nil {
      setPermissions(PermissionNarrower.narrow(status.permissions, of: location), at: index)
    } else {
      addToArchive(index, at: location, status: status)
    }
    return index
  }
}
