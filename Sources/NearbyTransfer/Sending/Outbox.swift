import Nearby
import NearbySystem

/// The sender's side of the stream: gathers messages into blocks, then compresses, paces and writes each.
final class Outbox {
  /// The stream refused a write. Reading it gives the reason.
  struct StreamEnded: Error {}

  private struct Packer {
    let codec: Codec
    let compressor: any Compressor
    var tuner: CompressionTuner
    /// Larger than any block after the worst growth that either method can cause.
    let output: Buffer = Buffer(capacity: 2 * TransferLimits.blockBytes)
  }

  var block: MessageBlock

  private let stream: ByteStream
  private let reporter: Reporter
  private var packer: Packer?
  private var pacer: Pacer?

  init(stream: ByteStream, rateLimit: UInt64?, reporter: Reporter) {
    self.stream = stream
    self.reporter = reporter
    pacer = rateLimit.map(Pacer.init)
    block = MessageBlock(size: pacer?.blockBytes ?? TransferLimits.blockBytes)
  }

  /// Compresses later blocks with the best of the receiver's methods that `compression` allows.
  func compress(_ compression: Compression, among codecs: [Codec]) throws {
    guard let codec = compression.codecs.first(where: codecs.contains) else {
      if compression.isAlwaysOn { reporter.notice("the receiver lacks that compression, so none is used") }
      return
    }
    let tuner = CompressionTuner(levels: codec.levels, isAlwaysOn: compression.isAlwaysOn)
    packer = Packer(codec: codec, compressor: try codec.makeCompressor(), tuner: tuner)
  }

  func send(_ message: SenderMessage) async throws {
    block.append(message)
    if block.isFull { try await flush() }
  }

  /// Writes what has been gathered. Call it before waiting for anything.
  func flush() async throws {
    try Task.checkCancellation()
    guard block.count > 0 else { return }
    let began = ContinuousClock.now
    let bytes = try packed() ?? block.bytes
    let packedAt = ContinuousClock.now
    if let due = pacer?.schedule(bytes.count, at: packedAt) { try await Task.sleep(until: due) }
    do {
      try await stream.write(bytes)
    } catch is NearbyError {
      throw StreamEnded()
    }
    reporter.countWireBytes(bytes.count)
    packer?.tuner.record(
      CompressionTuner.Sample(
        plainBytes: block.count, wireBytes: bytes.count, compressing: packedAt - began,
        writing: .now - packedAt))
    block.removeAll()
  }

  /// The block as one compressed message, unless it is to go plain.
  private func packed() throws -> UnsafeRawBufferPointer? {
    guard let packer, let level = packer.tuner.level else { return nil }
    let payload = packer.output[MessageHeader.size..<packer.output.capacity]
    let length = try packer.compressor.compress(block.bytes, level: level, into: payload)
    MessageHeader(type: packer.codec.rawValue, length: length).store(in: packer.output.bytes)
    return UnsafeRawBufferPointer(packer.output[0..<MessageHeader.size + length])
  }
}
