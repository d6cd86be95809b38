import NearbyFiles
import NearbySystem

/// Reads the traits of a sender's files and folders. It blocks.
struct TraitReader {
  /// The first whose attributes are left out, for their size or an error, and how many there are.
  private(set) var omissions: (first: BytePath, count: Int)?

  private var names: [Account: [UInt32: BytePath]] = [:]
  private var byteCount: Int = 0

  mutating func traits(of path: BytePath, status: FileStatus) -> Traits {
    var traits = Traits(mode: status.mode, isFolder: status.kind == .folder)
    do {
      for name in try path.attributeNames() {
        if name.bytes.starts(with: Traits.userPrefix) {
          traits.attributes[name] = try path.attribute(name)
        } else if name == AccessList.attribute {
          traits.accessList = grants(in: try path.attribute(name))
        } else if name == AccessList.defaultAttribute {
          traits.defaultList = grants(in: try path.attribute(name))
        }
      }
      let size = traits.byteCount
      if size <= FileLimits.entryTraitBytes / 2, byteCount + size <= FileLimits.traitBytes / 2 {
        byteCount += size
        return traits
      }
    } catch {}
    omissions = (omissions?.first ?? path, (omissions?.count ?? 0) + 1)
    let permissions = PermissionNarrower.narrow(status.permissions, of: path)
    return Traits(mode: status.mode & 0o7000 | permissions, isFolder: status.kind == .folder)
  }

  private mutating func grants(in value: [UInt8]) -> [Traits.Grant] {
    AccessList(value: value).entries.map { entry in
      Traits.Grant(
        tag: entry.tag, rights: entry.rights, name: entry.tag.account.map { name(of: entry.id, in: $0) } ?? ""
      )
    }
  }

  private mutating func name(of id: UInt32, in account: Account) -> BytePath {
    if let known = names[account]?[id] { return known }
    let found = account.name(of: id) ?? ""
    names[account, default: [:]][id] = found
    return found
  }
}
