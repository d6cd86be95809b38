package import NearbySystem

/// One component of a path, checked so that it can only name something inside its own folder.
///
/// Names are bytes and compare as bytes. Every name from a peer, by any way in, passes through this type.
public struct FileName: Hashable, Sendable, CustomStringConvertible {
  /// The hidden folder in which an inbox keeps unfinished data. No transfer may name it.
  package static let partialFolder: BytePath = ".nearby-partial"

  /// The hidden folder in which an inbox keeps what transfers have removed or replaced. Nor may that be named.
  package static let trashFolder: BytePath = ".nearby-trash"

  package let raw: BytePath

  /// Checks a name given as bytes, which need not be UTF-8.
  ///
  /// - Throws: `NearbyError` with the code `invalidArgument` for a name that is empty, `.`, `..`,
  ///   `.nearby-partial` or `.nearby-trash`, holds `/` or NUL, or is longer than 255 bytes.
  public init(bytes: [UInt8]) throws {
    if let fault = Self.fault(in: bytes) {
      throw NearbyError(.invalidArgument, "'\(BytePath(bytes.prefix(300)))' cannot name a file: \(fault)")
    }
    raw = BytePath(bytes)
  }

  /// Checks a name by the rules of ``init(bytes:)``.
  public init(_ text: String) throws { try self.init(bytes: Array(text.utf8)) }

  /// For bytes that were checked before, or made from checked ones.
  package init(checked bytes: [UInt8]) { raw = BytePath(bytes) }

  /// The name's bytes.
  public var bytes: [UInt8] { raw.bytes }

  /// The name as text, with `\xNN` for each byte that is not UTF-8. Control characters are not escaped.
  public var description: String { raw.description }

  /// Whether programs run or obey what has this name in a home folder: it begins with a dot, or is `bin`.
  package var isOfStartupFile: Bool {
    bytes[0] == UInt8(ascii: ".") || (bytes[0] | 32 == UInt8(ascii: "b") && raw.folded == "bin")
  }

  /// Whether it is short, and of letters, digits and marks that every file system takes.
  package var isPortable: Bool {
    let isPlain = { (byte: UInt8) in
      (48...57).contains(byte) || (97...122).contains(byte | 32) || "._- ".utf8.contains(byte)
    }
    return bytes.count <= 100 && bytes.allSatisfy(isPlain) && !". ".utf8.contains(bytes[bytes.count - 1])
  }

  package static func fault(in bytes: [UInt8]) -> String? {
    let dot = UInt8(ascii: ".")
    if bytes.isEmpty { return "it is empty" }
    if bytes.count > FileLimits.nameBytes { return "it is longer than \(FileLimits.nameBytes) bytes" }
    if bytes.contains(where: { $0 == 0 || $0 == BytePath.separator }) { return "it holds a slash or a NUL" }
    guard bytes[0] == dot else { return nil }
    if bytes.count <= 2, bytes.last == dot { return "it stands for a folder" }
    // FAT and SMB ignore letter case, and dots and spaces at the end.
    let end = bytes.lastIndex { $0 != dot && $0 != UInt8(ascii: " ") } ?? 0
    let folded = bytes[...end].lazy.map { (65...90).contains($0) ? $0 + 32 : $0 }
    // By Unicode's rules, which ext4 can follow, there is more than one way to write an s.
    let isFoldedTrash = bytes.contains { $0 > 127 } && BytePath(bytes).folded == trashFolder.folded
    if isFoldedTrash || folded.elementsEqual(trashFolder.bytes) { return "it is kept for a receiver's trash" }
    return folded.elementsEqual(partialFolder.bytes) ? "it is kept for unfinished transfers" : nil
  }
}
