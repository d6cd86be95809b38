package import NearbySystem

/// A path on this machine, absolute or from the working directory. It is bytes, and need not be UTF-8.
public struct LocalPath: Hashable, Sendable, ExpressibleByStringInterpolation, CustomStringConvertible {
  package let raw: BytePath

  package init(raw: BytePath) { self.raw = raw }

  /// Makes a path from its bytes, taken literally.
  public init(bytes: [UInt8]) { raw = BytePath(bytes) }

  /// Makes a path from text. A first component of `~` is the home folder.
  public init(_ text: String) { raw = BytePath(text).expandingHome() }

  /// Makes a path from a literal, as from any other text.
  public init(stringLiteral text: String) { self.init(text) }

  /// The path's bytes.
  public var bytes: [UInt8] { raw.bytes }

  /// The path as text, with `\xNN` for each byte that is not UTF-8.
  public var description: String { raw.description }

  /// The path of something below this folder.
  public func appending(_ path: RelativePath) -> LocalPath { LocalPath(raw: raw.appending(path.raw)) }
}
