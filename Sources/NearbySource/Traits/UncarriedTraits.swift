import NearbyFiles
import NearbySystem

/// Counts what files have that their copies will lack. It blocks.
struct UncarriedTraits {
  private enum Trait: String, CaseIterable {
    case hardLinks = "hard links"
    case attributes = "user.* attributes"
    case accessLists = "ACLs"
  }

  private var found: [Trait: (first: BytePath, count: Int)] = [:]

  mutating func examine(_ location: BytePath, status: FileStatus) {
    let names = (try? location.attributeNames()) ?? []
    let traits: [Trait: Bool] = [
      .hardLinks: status.kind == .file && status.nameCount > 1,
      .attributes: names.contains { $0.bytes.starts(with: "user.".utf8) },
      .accessLists: names.contains(AccessList.attribute) || names.contains(AccessList.defaultAttribute),
    ]
    for case (let trait, true) in traits { found[trait, default: (location, 0)].count += 1 }
  }

  /// Nil when the copies will lack nothing.
  var notice: String? {
    let parts = Trait.allCases.compactMap { trait in
      found[trait].map {
        "\(trait.rawValue) ('\($0.first)'\($0.count > 1 ? " and \($0.count - 1) more" : ""))"
      }
    }
    return parts.isEmpty
      ? nil
      : "not carried, and so lost with the originals: " + parts.joined(separator: ", ")
        + "; --archive keeps them"
  }
}
