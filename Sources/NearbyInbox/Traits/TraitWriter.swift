import NearbyFiles
import NearbySystem

/// Gives an inbox's files and folders their traits. What they cannot hold gets one notice of each kind. It blocks.
final class TraitWriter: Sendable {
  enum Loss: String, CaseIterable {
    case modes = "modes cannot be kept"
    case attributes = "user.* attributes cannot be kept"
    case accessLists = "ACLs cannot be kept, so their files get modes that allow no more"
    case accounts = "ACL entries are dropped whose user or group is unknown"
    case hardLinks = "hard links cannot be kept, so they are separate files"
  }

  private let onNotice: @Sendable (String) -> Void
  private let losses: Locked<[Loss: String]> = Locked([:])
  private let ids: Locked<[Account: [BytePath: UInt32?]]> = Locked([:])

  init(onNotice: @escaping @Sendable (String) -> Void) { self.onNotice = onNotice }

  /// The notices so far, which name no path of the receiver.
  var notices: [String] { losses.withLock { losses in Loss.allCases.compactMap { losses[$0] } } }

  func note(_ loss: Loss, _ detail: @autoclosure () -> String) {
    let notice: String? = losses.withLock { losses in
      guard losses[loss] == nil else { return nil }
      losses[loss] = "\(loss.rawValue) (\(detail()))"
      return losses[loss]
    }
    if let notice { onNotice(notice) }
  }

  /// Whether `apply` would change anything.
  func lacks(_ traits: Traits, _ item: some OpenItem) -> Bool {
    guard let held = try? Self.values(on: item) else { return true }
    return (try? item.status().mode).map { $0 != traits.mode ?? $0 } ?? true
      || held != values(for: traits, over: held)
  }

  /// Whether it has every attribute and every entry of the ACLs, so that the original can go.
  func holds(_ traits: Traits, _ item: some OpenItem) -> Bool {
    guard let held = try? Self.values(on: item) else { return false }
    return values(for: traits, over: held).allSatisfy { held[$0.key] == $0.value }
      && [traits.accessList, traits.defaultList].allSatisfy { list(of: $0).entries.count == $0.count }
  }

  /// Changes only what differs, since any change would spoil a stamp. A notice calls it `path`.
  func apply(_ traits: Traits, to item: some OpenItem, at path: @autoclosure () -> RelativePath?) {
    func detail(_ reason: String) -> String { path().map { "first for '\($0)': \(reason)" } ?? reason }
    guard let before = try? item.status().mode else { return }
    let held = (try? Self.values(on: item)) ?? [:]
    let wanted = values(for: traits, over: held)
    var mode = traits.mode ?? before
    if wanted != held {
      // A user's attribute needs the right to write, which setting the ACL may take away, so that comes last.
      if before & 0o200 == 0 { try? item.setPermissions(before | 0o200) }
      for name in Set(wanted.keys).union(held.keys).sorted(by: >) where wanted[name] != held[name] {
        do {
          if let value = wanted[name] {
            try item.setAttribute(name, to: value)
          } else {
            try item.removeAttribute(name)
          }
        } catch {
          // ext4 says that the disk is full when an inode's one block for attributes is.
          let isTooLarge = error.code == .noSpace
          let reason =
            "this file system has no room for one of \(NumberText.bytes(Double(wanted[name]?.count ?? 0))) on a file"
          note(
            name.bytes.starts(with: Traits.userPrefix) ? .attributes : .accessLists,
            detail(isTooLarge ? reason : "\(error)"))
          guard name == AccessList.attribute else { continue }
          let list = AccessList(traits.accessList.map { AccessList.Entry(tag: $0.tag, rights: $0.rights) })
          mode = mode & 0o7000 | list.narrowing(mode)
        }
      }
    } else if before == mode {
      return
    }
    do { try item.setPermissions(mode) } catch { note(.modes, detail("\(error)")) }
  }

  /// The extended attributes that an archive is about, by name.
  private static func values(on item: some OpenItem) throws -> [BytePath: [UInt8]] {
    let lists = [AccessList.attribute, AccessList.defaultAttribute]
    return try item.attributeNames().reduce(into: [:]) { values, name in
      if name.bytes.starts(with: Traits.userPrefix) || lists.contains(name) {
        values[name] = try item.attribute(name)
      }
    }
  }

  /// Traits without a mode only add to what is `held`.
  private func values(for traits: Traits, over held: [BytePath: [UInt8]]) -> [BytePath: [UInt8]] {
    guard traits.mode != nil else { return held.merging(traits.attributes) { $1 } }
    var values = traits.attributes
    if !traits.accessList.isEmpty { values[AccessList.attribute] = list(of: traits.accessList).value }
    if !traits.defaultList.isEmpty {
      values[AccessList.defaultAttribute] = list(of: traits.defaultList).value
    }
    return values
  }

  private func list(of grants: [Traits.Grant]) -> AccessList {
    AccessList(
      grants.compactMap { grant in
        guard let account = grant.tag.account else {
          return AccessList.Entry(tag: grant.tag, rights: grant.rights)
        }
        guard let id = id(named: grant.name, in: account) else {
          note(.accounts, grant.name.isEmpty ? "one has no name at the sender" : "such as '\(grant.name)'")
          return nil
        }
        return AccessList.Entry(tag: grant.tag, rights: grant.rights, id: id)
      })
  }

  private func id(named name: BytePath, in account: Account) -> UInt32? {
    if let known = ids.withLock({ $0[account]?[name] }) { return known }
    let id = name.isEmpty ? nil : account.id(named: name)
    ids.withLock { $0[account, default: [:]][name] = .some(id) }
    return id
  }
}
