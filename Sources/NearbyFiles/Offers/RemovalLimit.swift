/// How much one mirror may remove. Past it, the receiver removes nothing, and names what it holds back.
///
/// Files that have only moved do not count, nor does anything in `.git`.
public struct RemovalLimit: Hashable, Sendable {
  package enum Kind: Hashable, Sendable {
    case half, all
    case files(Int)
  }

  package let kind: Kind

  /// Half of the copy's files or 100, whichever is more; and half of its bytes or 1 GB. A watch counts over the last
  /// hour, where the receiver keeps a record.
  public static let half: RemovalLimit = RemovalLimit(kind: .half)
  /// No limit.
  public static let all: RemovalLimit = RemovalLimit(kind: .all)

  /// So many files and links, of any size.
  public static func files(_ count: Int) -> RemovalLimit {
    RemovalLimit(kind: .files(min(max(0, count), FileLimits.entries)))
  }
}
