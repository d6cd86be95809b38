import NearbySystem

/// The receiving end of a run's compressed stream.
struct BlockInflater {
  private var decompressors: [Codec: any Decompressor] = [:]
  /// One byte over the limit, to tell a block that reaches it from one that passes it.
  var outputs: BufferRing = BufferRing(
    bufferSize: TransferLimits.messageBytes + 1, limit: TransferLimits.keptBlocks)

  /// The block's contents, valid until the next call.
  mutating func inflate(_ block: UnsafeRawBufferPointer, with codec: Codec) throws -> UnsafeRawBufferPointer {
    let decompressor = try decompressors[codec] ?? codec.makeDecompressor()
    decompressors[codec] = decompressor
    outputs.renew()
    let output = outputs.current
    let count = try decompressor.decompress(block, into: output.bytes)
    guard count < output.capacity else { throw MalformedData("a compressed block inflates past the limit") }
    return UnsafeRawBufferPointer(output[0..<count])
  }
}
