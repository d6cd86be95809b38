import NearbySystem

/// Compresses and names pieces for all members of a room: the same bytes always in the same way, and mostly only once.
///
/// Packed bytes are a byte for the method, 0 for none, and then the bytes so compressed, by themselves.
final class PiecePacker {
  struct Piece {
    let name: PieceName
    let packed: [UInt8]
  }

  /// Fast enough for one thread to feed a gigabit link.
  private static let level: Int32 = 1

  private let compressor: ZstdCompressor?
  private let output: Buffer = Buffer(capacity: 2 * RelayLimits.packedBytes)
  /// Its secret never leaves this process, so nobody can make two pieces look alike.
  private let digester: Digester = Digester(secret: .random(count: Digester.secretBytes))
  private var remembered: [Digest: Piece] = [:]
  private var order: Queue<Digest> = Queue()

  init(compresses: Bool) throws { compressor = compresses ? try ZstdCompressor() : nil }

  func piece(of bytes: [UInt8]) throws -> Piece {
    let digest = bytes.withUnsafeBytes(digester.digest)
    if let piece = remembered[digest] { return piece }
    let packed = try pack(bytes)
    let piece = Piece(name: try PieceName(of: packed), packed: packed)
    remembered[digest] = piece
    order.append(digest)
    if order.count > RelayLimits.rememberedPieces, let oldest = order.popFirst() { remembered[oldest] = nil }
    return piece
  }

  func pack(_ bytes: [UInt8]) throws -> [UInt8] {
    guard let compressor, bytes.count >= RelayLimits.smallestPiece / 4 else { return [0] + bytes }
    let count = try bytes.withUnsafeBytes {
      try compressor.compress($0, level: Self.level, endingFrame: true, into: output[1..<output.capacity])
    }
    guard count < bytes.count - bytes.count / 32 else { return [0] + bytes }
    output.bytes[0] = Codec.zstd.rawValue
    return Array(UnsafeRawBufferPointer(output[0..<1 + count]))
  }
}
