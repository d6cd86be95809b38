package import NearbySystem

/// A path of checked names, which cannot lead out of the folder that it starts from.
public struct RelativePath: Hashable, Sendable, CustomStringConvertible {
  /// The starting folder itself.
  package static let top: RelativePath = RelativePath(components: [])

  /// The names, outermost first.
  public let components: [FileName]

  package init(components: [FileName]) { self.components = components }

  /// Checks a path of names joined by single slashes, with none at either end.
  ///
  /// - Throws: `NearbyError` with the code `invalidArgument` when a part is not a ``FileName`` or there
  ///   are more than 255.
  public init(bytes: [UInt8]) throws {
    let limit = FileLimits.pathDepth
    let parts = bytes.split(separator: BytePath.separator, maxSplits: limit, omittingEmptySubsequences: false)
    guard parts.count <= limit else {
      throw NearbyError(.invalidArgument, "a path is more than \(limit) folders deep")
    }
    components = try parts.map { try FileName(bytes: Array($0)) }
  }

  /// Checks a path by the rules of ``init(bytes:)``.
  public init(_ text: String) throws { try self.init(bytes: Array(text.utf8)) }

  /// The names joined by slashes.
  public var bytes: [UInt8] {
    var bytes: [UInt8] = []
    bytes.reserveCapacity(components.reduce(0) { $0 + $1.bytes.count + 1 })
    for name in components {
      if !bytes.isEmpty { bytes.append(BytePath.separator) }
      bytes += name.bytes
    }
    return bytes
  }

  /// The path as text, with `\xNN` for each byte that is not UTF-8. Control characters are not escaped.
  public var description: String { raw.description }

  package var raw: BytePath { BytePath(bytes) }

  package func appending(_ name: FileName) -> RelativePath {
    var longer: [FileName] = []
    longer.reserveCapacity(components.count + 1)
    longer += components
    longer.append(name)
    return RelativePath(components: longer)
  }

  package func appending(_ path: RelativePath) -> RelativePath {
    components.isEmpty ? path : RelativePath(components: components + path.components)
  }
}
