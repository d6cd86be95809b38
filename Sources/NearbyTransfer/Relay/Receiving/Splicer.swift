import NearbySystem

/// Puts a step's script and piece together again, into the bytes that a `PieceCutter` took apart. It does no I/O.
struct Splicer {
  private let output: Buffer = Buffer(capacity: 2 * RelayLimits.packedBytes)
  private let unpackedScript: Buffer = Buffer(capacity: RelayLimits.packedBytes)
  private let unpackedPiece: Buffer = Buffer(capacity: RelayLimits.packedBytes)
  private var decompressor: ZstdDecompressor?

  /// Takes both packed. The result lasts until the next call.
  mutating func splice(_ script: [UInt8], with piece: [UInt8]) throws -> UnsafeRawBufferPointer {
    var script = ByteReader(try unpack(script, into: unpackedScript))
    var piece = ByteReader(try unpack(piece, into: unpackedPiece))
    var count = 0
    while !script.isAtEnd {
      for part in [try script.raw(script.count(upTo: .max)), try piece.raw(script.count(upTo: .max))] {
        output[count..<count + part.count].copyMemory(from: part)
        count += part.count
      }
    }
    guard piece.isAtEnd else { throw MalformedData("a script leaves some of its piece over") }
    return UnsafeRawBufferPointer(output[0..<count])
  }

  private mutating func unpack(_ packed: [UInt8], into buffer: Buffer) throws -> UnsafeRawBufferPointer {
    let count = try packed.withUnsafeBytes { packed in
      guard let method = packed.first else { return 0 }
      let bytes = packed.part(from: 1)
      if method == 0 {
        buffer.bytes.copyMemory(from: bytes.part(from: 0, upTo: buffer.capacity))
        return bytes.count
      }
      guard method == Codec.zstd.rawValue else { throw MalformedData("a piece is packed in an unknown way") }
      let decompressor = try decompressor ?? ZstdDecompressor()
      self.decompressor = decompressor
      return try decompressor.decompress(bytes, into: buffer.bytes)
    }
    guard count < buffer.capacity else { throw MalformedData("a piece unpacks past the limit") }
    return UnsafeRawBufferPointer(buffer[0..<count])
  }
}
