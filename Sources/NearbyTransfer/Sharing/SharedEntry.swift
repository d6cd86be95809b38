public import FoundationEssentials
package import NearbySystem

/// A file, folder or link in a share, as its sharer describes it.
public struct SharedEntry: Hashable, Sendable {
  /// What it is.
  @nonexhaustive
  public enum Kind: String, Sendable {
    /// A plain file.
    case file
    /// A folder.
    case folder
    /// A symbolic link, which is fetched as a link.
    case link
  }

  /// Where it lies in the share.
  public let path: RelativePath
  /// What it is.
  public let kind: Kind
  /// The size of a file.
  public let size: UInt64?

  package let timestamp: Timestamp?

  /// The last part of ``path``.
  public var name: FileName { path.components[path.components.count - 1] }
  /// When it was last changed.
  public var modified: Date? { timestamp.map { Date(timeIntervalSince1970: Double($0.seconds)) } }

  /// Nil for a kind that cannot be fetched. `listed` is the path whose listing has the entry.
  init?(_ entry: Entry, in listed: RelativePath) throws {
    guard entry.depth == 1 || (entry.depth == 0 && entry.name == listed.components.last) else {
      throw Violation("it listed something that was not asked for")
    }
    switch entry.kind {
    case .file(let size): (kind, self.size) = (.file, size)
    case .folder: (kind, size) = (.folder, nil)
    case .link: (kind, size) = (.link, nil)
    case .unavailable: return nil
    }
    path = entry.depth == 0 ? listed : listed.appending(entry.name)
    timestamp = entry.attributes.modified
  }
}
