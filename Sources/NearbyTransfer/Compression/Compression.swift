import NearbySystem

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

/// A compression method. Its raw value is the type of the messages that hold its blocks.
///
/// All blocks of one run form one compressed stream, so that each can refer to those before it.
enum Codec: UInt8, CaseIterable, Sendable {
  case zstd = 16
  case deflate

  /// The levels among which the tuner moves, fastest first.
  var levels: [Int32] { self == .zstd ? [-1, 1, 3, 5, 7] : [1, 3, 6] }

  func makeCompressor() throws -> any Compressor {
    self == .zstd ? try ZstdCompressor() : try DeflateCompressor()
  }

  func makeDecompressor() throws -> any Decompressor {
    self == .zstd ? try ZstdDecompressor() : try DeflateDecompressor()
  }
}

protocol Compressor {
  /// Compresses and flushes all of `block` into `output`, which has room for it, and returns the size.
  func compress(_ block: UnsafeRawBufferPointer, level: Int32, into output: UnsafeMutableRawBufferPointer)
    throws -> Int
}

protocol Decompressor {
  /// Inflates `block` until it ends or `output` is full, and returns the size.
  func decompress(_ block: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer) throws -> Int
}

/// The receiving end of a run's compressed stream.
struct BlockInflater {
  private var decompressors: [Codec: any Decompressor] = [:]
  /// One byte over the limit, to tell a block that reaches it from one that passes it.
  private lazy var output: Buffer = Buffer(capacity: TransferLimits.messageBytes + 1)

  /// The block's contents, valid until the next call.
  mutating func inflate(_ block: UnsafeRawBufferPointer, with codec: Codec) throws -> UnsafeRawBufferPointer {
    let decompressor = try decompressors[codec] ?? codec.makeDecompressor()
    decompressors[codec] = decompressor
    let count = try decompressor.decompress(block, into: output.bytes)
    guard count < output.capacity else { throw MalformedData("a compressed block inflates past the limit") }
    return UnsafeRawBufferPointer(output[0..<count])
  }
}
