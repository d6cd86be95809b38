import NearbySystem

/// Compresses a run's blocks at the level that its tuner chooses.
///
/// At the fast levels, which gain little from earlier blocks, each block stands alone and goes to a worker. At the
/// others they continue one frame, on the caller's thread.
final class BlockPacker {
  /// A compressor, with the buffer that it fills next.
  private final class Station {
    private let codec: Codec
    private let compressor: any Compressor
    private var output: Buffer = MessageBlock.makeBuffer()

    init(codec: Codec) throws {
      self.codec = codec
      compressor = try codec.makeCompressor()
    }

    /// Returns the message, and keeps the block's buffer in exchange.
    func pack(_ block: BlockWriter.Block, level: Int32, endingFrame: Bool) throws -> BlockWriter.Block {
      let payload = output[MessageHeader.size..<output.capacity]
      let length = try compressor.compress(block.bytes, level: level, endingFrame: endingFrame, into: payload)
      MessageHeader(type: codec.rawValue, length: length).store(in: output.bytes)
      return BlockWriter.Block(
        buffer: exchange(&output, with: block.buffer), count: MessageHeader.size + length)
    }
  }

  private let codec: Codec
  private let workers: WorkerPool
  private var tuner: CompressionTuner
  private var ownStation: Station?
  private var isFrameOpen: Bool = false
  private let idleStations: Locked<[Station]> = Locked([])
  /// What the workers' blocks have cost since the tuner last heard.
  private let workersCost: Locked<CompressionTuner.Sample> = Locked(CompressionTuner.Sample())

  init(codec: Codec, levels: [Int32], isAlwaysOn: Bool, workers: WorkerPool) {
    self.codec = codec
    self.workers = workers
    tuner = CompressionTuner(levels: levels, isAlwaysOn: isAlwaysOn, workerCount: workers.size)
  }

  /// Whether the workers have had a block.
  private(set) var usesWorkers: Bool = false

  /// What to write for `block`, for which the caller has had to wait so long: for the reader, or the link.
  func pack(_ block: BlockWriter.Block, afterWaiting waiting: Duration, forReader: Bool) throws
    -> PoolJob<BlockWriter.Block>
  {
    var cost = workersCost.withLock { exchange(&$0, with: CompressionTuner.Sample()) }
    (cost.waiting, cost.waitingForReader) = (waiting, forReader ? waiting : .zero)
    defer { tuner.record(cost) }
    var packed = block
    if let level = tuner.level {
      let standsAlone =
        codec.isFast(level) && workers.size > 0 && block.count >= FileLimits.blockBytes / 2
      if standsAlone, !isFrameOpen { return start(block, level: level) }
      let (station, began) = (try ownStation ?? Station(codec: codec), ContinuousClock.now)
      packed = try station.pack(block, level: level, endingFrame: standsAlone)
      (ownStation, isFrameOpen, cost.compressing) = (station, !standsAlone, .now - began)
    }
    cost.plainBytes += block.count
    cost.wireBytes += packed.count
    return PoolJob { [packed] in packed }
  }

  private func start(_ block: BlockWriter.Block, level: Int32) -> PoolJob<BlockWriter.Block> {
    let job = PoolJob { [codec, idleStations, workersCost] in
      let (station, began) = (
        try idleStations.withLock { $0.popLast() } ?? Station(codec: codec), ContinuousClock.now
      )
      let packed = try station.pack(block, level: level, endingFrame: true)
      idleStations.withLock { $0.append(station) }
      workersCost.withLock {
        $0.add(.init(plainBytes: block.count, wireBytes: packed.count, compressingElsewhere: .now - began))
      }
      return packed
    }
    usesWorkers = true
    workers.start(job)
    return job
  }
}
