import NearbySystem

/// Gathers the sender's messages into blocks, and hands each to the writer, compressed if that pays.
final class BlockBuilder {
  private struct Packer {
    let codec: Codec
    let compressor: any Compressor
    var tuner: CompressionTuner
  }

  var block: MessageBlock
  private let writer: BlockWriter
  private let reporter: Reporter
  private var packer: Packer?

  init(writer: BlockWriter, reporter: Reporter) {
    self.writer = writer
    self.reporter = reporter
    block = MessageBlock(size: writer.blockBytes)
  }

  /// Compresses later blocks with the best of the receiver's methods that `compression` allows.
  func compress(_ compression: Compression, among codecs: [Codec], within share: MemoryShare) throws {
    guard let codec = compression.codecs.first(where: codecs.contains) else {
      if compression.isAlwaysOn { reporter.notice("the receiver lacks that compression, so none is used") }
      return
    }
    let tuner = CompressionTuner(levels: share.levels(of: codec), isAlwaysOn: compression.isAlwaysOn)
    packer = Packer(codec: codec, compressor: try codec.makeCompressor(), tuner: tuner)
  }

  func stopCompressing() { packer = nil }

  func send(_ message: SenderMessage) async throws {
    block.append(message)
    if block.isFull { try await flush() }
  }

  /// Hands over what has been gathered. Call it before waiting for anything.
  func flush() async throws {
    try Task.checkCancellation()
    guard block.count > 0 else { return }
    let began = ContinuousClock.now
    let spare = try await writer.takeSpare()
    var cost = CompressionTuner.Sample(plainBytes: block.count, wireBytes: block.count, waiting: .now - began)
    if let packer, let level = packer.tuner.level {
      let payload = spare[MessageHeader.size..<spare.capacity]
      let length = try packer.compressor.compress(block.bytes, level: level, into: payload)
      MessageHeader(type: packer.codec.rawValue, length: length).store(in: spare.bytes)
      (cost.wireBytes, cost.compressing) = (MessageHeader.size + length, .now - began - cost.waiting)
      writer.write(spare, count: cost.wireBytes)
      block.removeAll()
    } else {
      writer.write(block.takeBuffer(replacingWith: spare), count: cost.wireBytes)
    }
    packer?.tuner.record(cost)
  }
}
