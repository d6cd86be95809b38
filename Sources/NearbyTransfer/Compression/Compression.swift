/// Whether and how a sender compresses. A receiver takes any of these.
public struct Compression: Hashable, Sendable {
  /// The methods that will do, best first.
  let codecs: [Codec]
  let isAlwaysOn: Bool

  /// Compress only while that makes the transfer faster, at the level that makes it fastest.
  public static let automatic: Compression = Compression(codecs: [.zstd, .deflate], isAlwaysOn: false)
  /// Never compress.
  public static let off: Compression = Compression(codecs: [], isAlwaysOn: false)
  /// Always compress with zstd.
  public static let zstd: Compression = Compression(codecs: [.zstd], isAlwaysOn: true)
  /// Always compress with deflate.
  public static let deflate: Compression = Compression(codecs: [.deflate], isAlwaysOn: true)
}
