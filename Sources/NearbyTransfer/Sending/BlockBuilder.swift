import NearbySystem

/// Gathers the sender's messages into blocks, and hands each to the writer, compressed if that pays.
final class BlockBuilder {
  var block: MessageBlock
  private let writer: BlockWriter
  private let reporter: Reporter
  private let workers: WorkerPool
  private var packer: BlockPacker?

  init(writer: BlockWriter, workers: WorkerPool, reporter: Reporter) {
    self.workers = workers
    self.writer = writer
    self.reporter = reporter
    block = MessageBlock(size: writer.blockBytes)
  }

  /// Compresses later blocks with the best of the receiver's methods that `compression` allows.
  func compress(_ compression: Compression, among codecs: [Codec], within share: MemoryShare) {
    guard let codec = compression.codecs.first(where: codecs.contains) else {
      if compression.isAlwaysOn { reporter.notice("the receiver lacks that compression, so none is used") }
      return
    }
    packer = BlockPacker(
      codec: codec, levels: share.levels(of: codec), isAlwaysOn: compression.isAlwaysOn, workers: workers)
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
    let count = block.count
    let plain = BlockWriter.Block(buffer: block.takeBuffer(replacingWith: spare.buffer), count: count)
    let hadWorkers = packer?.usesWorkers
    let packed = try packer?.pack(plain, afterWaiting: .now - began, forReader: spare.foundReaderBehind)
    writer.write(packed ?? PoolJob { plain })
    // One block for each worker to compress, and one to follow it.
    if packer?.usesWorkers != hadWorkers { writer.addSpares(2 * workers.size) }
  }
}
