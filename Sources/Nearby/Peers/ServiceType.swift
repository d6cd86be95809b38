/// The kind of program that peers look for: `chat` is advertised as `_chat._tcp`.
public struct ServiceType: Hashable, Sendable, CustomStringConvertible {
  /// The name in lower case, without the underscore and `._tcp`.
  public let name: String
  /// The name as it is announced. DNS ignores its letter case, but other programs may not.
  private(set) var spelling: String

  /// Checks `name` by RFC 6335 §5.1, in any letter case: 1 to 15 of `a-z`, `0-9` and `-`, with at least one
  /// letter and no hyphen first, last or doubled.
  ///
  /// - Throws: ``NearbyError`` with the code `invalidArgument`.
  public init(_ name: String) throws {
    let letters = UInt8(ascii: "a")...UInt8(ascii: "z")
    let digits = UInt8(ascii: "0")...UInt8(ascii: "9")
    let folded = name.allSatisfy(\.isASCII) ? name.lowercased() : name
    let words = folded.utf8.split(separator: UInt8(ascii: "-"), omittingEmptySubsequences: false)
    guard folded.utf8.count <= 15, folded.utf8.contains(where: letters.contains),
      words.allSatisfy({ !$0.isEmpty && $0.allSatisfy { letters.contains($0) || digits.contains($0) } })
    else {
      throw NearbyError(
        .invalidArgument,
        "'\(name)' is not a service type: use 1 to 15 of a-z, 0-9 and single inner hyphens, with a letter")
    }
    (self.name, spelling) = (folded, folded)
  }

  /// A type that is announced in just this letter case.
  package init(spelt name: String) throws {
    try self.init(name)
    spelling = name
  }

  /// The DNS-SD form, such as `_chat._tcp`.
  public var description: String { "_\(name)._tcp" }
}
