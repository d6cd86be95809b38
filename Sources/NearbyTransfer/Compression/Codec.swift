/// A compression method. Its raw value is the type of the messages that hold its blocks.
///
/// All blocks of one run form one compressed stream, so that each can refer to those before it.
enum Codec: UInt8, CaseIterable, Sendable {
  case zstd = 16
  case deflate = 17

  /// The levels among which the tuner moves, fastest first.
  var levels: [Int32] { self == .zstd ? [-1, 1, 3, 6, 7] : [1, 3, 6] }

  /// Whether blocks lose next to nothing at `level` by each being a frame of its own.
  func isFast(_ level: Int32) -> Bool { self == .zstd && level <= 1 }

  func makeCompressor() throws -> any Compressor {
    self == .zstd ? try ZstdCompressor() : try DeflateCompressor()
  }

  func makeDecompressor() throws -> any Decompressor {
    self == .zstd ? try ZstdDecompressor() : try DeflateDecompressor()
  }
}

protocol Compressor {
  /// Compresses and flushes all of `block` into `output`, which has room for it, and returns the size.
  ///
  /// - Parameter endingFrame: Lets another compressor's block follow. Only for a level that `isFast`.
  func compress(
    _ block: UnsafeRawBufferPointer, level: Int32, endingFrame: Bool,
    into output: UnsafeMutableRawBufferPointer
  ) throws -> Int
}

protocol Decompressor {
  /// Inflates `block` until it ends or `output` is full, and returns the size.
  func decompress(_ block: UnsafeRawBufferPointer, into output: UnsafeMutableRawBufferPointer) throws -> Int
}
