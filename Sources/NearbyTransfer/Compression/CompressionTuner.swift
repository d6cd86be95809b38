import NearbySystem

/// Chooses the compression level, or none, from what the last blocks cost. It has no clock of its own.
///
/// Time spent waiting on the link is time that a higher level could use for free; no waiting means that
/// the CPU is the limit. Waiting on the receiver is not shortened by sending less.
struct CompressionTuner {
  /// What one or more blocks cost.
  struct Sample {
    var plainBytes: Int = 0
    var wireBytes: Int = 0
    var compressing: Duration = .zero
    /// By the workers, all told, while the sending thread went on.
    var compressingElsewhere: Duration = .zero
    /// For the blocks before to be written.
    var waiting: Duration = .zero
    /// The part of that in which the receiver had plenty to read.
    var waitingForReader: Duration = .zero

    mutating func add(_ other: Sample) {
      plainBytes += other.plainBytes
      wireBytes += other.wireBytes
      compressing += other.compressing
      compressingElsewhere += other.compressingElsewhere
      waiting += other.waiting
      waitingForReader += other.waitingForReader
    }
  }

  /// A decision rests on this much time, which evens out the bursts in which sockets take data.
  private static let window: Duration = .milliseconds(40)
  /// A level is also kept for this much on the wire, or a second. Buffers on the way hold a quarter of it,
  /// and judging by less makes the level swing as they fill and drain.
  private static let windowBytes: Int = 2 << 20
  /// In bytes a second. A modest CPU cannot compress far ahead of a link faster than this.
  private static let fastLink: Double = 160e6
  /// On a slower link than this, any CPU keeps up with the third level, so the first two are not tried first.
  private static let slowLink: Double = 40e6
  /// Compression is given up below this share of the plain rate. One busy moment must not end it, and a
  /// plain rate is flattered by the empty buffers that it starts with.
  private static let losingShare: Double = 0.7
  /// Data that keeps more than this share of its size is not worth the CPU.
  private static let poorRatio: Double = 0.9
  /// After a trial that did not pay, blocks go plain for this many times a window's CPU time: longer
  /// after each such trial in a row. On a slow link, where a trial is all but free, it simply goes on.
  private static let pauses: ClosedRange<Int> = 2...64

  private let levels: [Int32]
  private let isAlwaysOn: Bool
  private let workerCount: Int
  private var step: Int?
  private var sample: Sample = Sample()
  private var plainRate: Double = 0
  private var pause: Int = pauses.lowerBound
  private var pauseLeft: Duration = .zero

  init(levels: [Int32], isAlwaysOn: Bool, workerCount: Int = 0) {
    self.workerCount = workerCount
    self.levels = levels
    self.isAlwaysOn = isAlwaysOn
    step = isAlwaysOn ? 1 : nil
  }

  /// The level for the next block, or nil to send it plain.
  var level: Int32? { step.map { levels[$0] } }

  mutating func record(_ block: Sample) {
    sample.add(block)
    let busy = sample.compressing + sample.waiting
    guard busy >= Self.window, sample.plainBytes > 0 else { return }
    guard step == nil || sample.wireBytes >= Self.windowBytes || busy >= .seconds(1) else { return }
    let rate = Double(sample.plainBytes) / busy.seconds
    if !isAlwaysOn, sample.waitingForReader > sample.waiting / 2 {
      step = step.flatMap { $0 > 0 ? $0 - 1 : nil }
    } else {
      step = step.map { next(after: $0, rate: rate) } ?? nextWhilePlain(rate: rate)
    }
    sample = Sample()
  }

  private mutating func nextWhilePlain(rate: Double) -> Int? {
    plainRate = rate
    pauseLeft -= sample.waiting
    guard rate < Self.fastLink, pauseLeft <= .zero else { return nil }
    return min(rate < Self.slowLink ? 2 : 1, levels.count - 1)
  }

  private mutating func next(after step: Int, rate: Double) -> Int? {
    let shrinks = Double(sample.wireBytes) < Self.poorRatio * Double(sample.plainBytes)
    // In threads that were kept busy.
    let load = (sample.compressing + sample.compressingElsewhere) / (sample.compressing + sample.waiting)
    let threads = sample.compressingElsewhere > sample.compressing ? workerCount : 1
    if !isAlwaysOn, !shrinks || (step == 0 && rate < Self.losingShare * plainRate) {
      pauseLeft = Self.window * load * pause
      pause = min(pause * 2, Self.pauses.upperBound)
      return pauseLeft < Self.window / 2 ? step : nil
    }
    pause = Self.pauses.lowerBound
    // The next level may have to do with one thread.
    if shrinks, load < 0.5 { return min(step + 1, levels.count - 1) }
    return load > 0.95 * Double(threads) || rate < plainRate ? max(step - 1, 0) : step
  }
}
