import NearbySystem
import Testing

@testable import NearbyFiles
@testable import NearbyInbox
@testable import NearbySource
@testable import NearbyTransfer

@Suite struct TuningTests {
  /// The levels chosen for the last 1,000 of 2,000 blocks, on a link and a CPU that work side by side.
  func levels(link: Double, shrinks: Bool = true) -> [Int32?] {
    let speeds: [Int32: Double] = [-1: 500e6, 1: 400e6, 3: 250e6, 6: 110e6, 7: 70e6]
    let ratios: [Int32: Double] = [-1: 0.3, 1: 0.22, 3: 0.19, 6: 0.18, 7: 0.17]
    var tuner = CompressionTuner(levels: Codec.zstd.levels, isAlwaysOn: false)
    let size = Double(FileLimits.blockBytes)
    return (0..<2000).map { _ in
      let level = tuner.level
      let wire = shrinks ? size * (level.flatMap { ratios[$0] } ?? 1) : size
      let compressing = level.map { size / speeds[$0]! } ?? 0
      let waiting = max(wire / link - compressing, 0)
      tuner.record(
        .init(
          plainBytes: Int(size), wireBytes: Int(wire), compressing: .seconds(compressing),
          waiting: .seconds(waiting)))
      return level
    }.suffix(1000)
  }

  @Test func aFastLinkIsLeftAlone() { #expect(levels(link: 1e9).allSatisfy { $0 == nil }) }

  @Test func aGigabitLinkGetsAFastLevel() {
    #expect(levels(link: 119e6).allSatisfy { [-1, 1].contains($0) })
  }

  @Test func aBusyMomentDoesNotEndCompression() {
    var tuner = CompressionTuner(levels: Codec.zstd.levels, isAlwaysOn: false)
    tuner.record(.init(plainBytes: 5_000_000, wireBytes: 5_000_000, waiting: .milliseconds(40)))
    for _ in 0..<5 {
      tuner.record(.init(plainBytes: 20_000_000, wireBytes: 5_000_000, compressing: .milliseconds(200)))
    }
    #expect(tuner.level == -1)
    tuner.record(.init(plainBytes: 10_000_000, wireBytes: 2_500_000, compressing: .milliseconds(200)))
    #expect(tuner.level == nil)
  }

  /// What workers spent in 50 ms, in which the sending thread only waited.
  @Test(arguments: [(20, 3), (60, 1), (150, 1), (198, -1)] as [(Int, Int32)])
  func workersKeepALevelThatOneThreadCouldNotPass(milliseconds: Int, level: Int32) {
    var tuner = CompressionTuner(levels: Codec.zstd.levels, isAlwaysOn: true, workerCount: 4)
    tuner.record(
      .init(
        plainBytes: 25_000_000, wireBytes: 5_000_000, compressingElsewhere: .milliseconds(milliseconds),
        waiting: .milliseconds(50)))
    #expect(tuner.level == level)
  }

  @Test(arguments: [false, true]) func aSlowReceiverEndsCompressionThatWasNotAskedFor(isAlwaysOn: Bool) {
    var tuner = CompressionTuner(levels: Codec.zstd.levels, isAlwaysOn: isAlwaysOn)
    let levels = [0, 40, 40, 40, 0].map { milliseconds in
      tuner.record(
        .init(
          plainBytes: 4_000_000, wireBytes: 3_000_000, waiting: .milliseconds(40),
          waitingForReader: .milliseconds(milliseconds)))
      return tuner.level
    }
    #expect(levels == (isAlwaysOn ? [3, 6, 7, 7, 7] : [1, -1, nil, nil, 1]))
  }

  @Test(arguments: [(500_000, 3), (5_000_000, 1)] as [(Int, Int32)])
  func theFirstLevelFollowsTheLink(bytesIn40Milliseconds count: Int, level: Int32) {
    var tuner = CompressionTuner(levels: Codec.zstd.levels, isAlwaysOn: false)
    tuner.record(.init(plainBytes: count, wireBytes: count, waiting: .milliseconds(40)))
    #expect(tuner.level == level)
  }

  @Test func aSlowLinkGetsAHighLevel() { #expect(levels(link: 5e6).allSatisfy { $0 == 7 }) }

  @Test func dataThatDoesNotShrinkIsRarelyTried() {
    #expect(levels(link: 119e6, shrinks: false).count { $0 != nil } < 60)
  }

  @Test func aSlowLinkLosesLittleAfterDataThatDoesNotShrink() {
    var tuner = CompressionTuner(levels: Codec.zstd.levels, isAlwaysOn: false)
    let levels = (0..<200).map { _ in
      let compressing: Duration = tuner.level == nil ? .zero : .microseconds(200)
      tuner.record(
        .init(plainBytes: 250_000, wireBytes: 250_000, compressing: compressing, waiting: .milliseconds(20)))
      return tuner.level
    }
    #expect(levels.split { $0 != nil }.allSatisfy { $0.count <= 2 })
  }

  @Test func thePacerKeepsItsRateAndSavesUpNoBurst() throws {
    var pacer = Pacer(bytesPerSecond: 1000)
    let start = ContinuousClock.now
    var now = start
    for _ in 0..<8 { now = pacer.schedule(500, at: now) ?? now }
    #expect(now - start == .seconds(4))
    now += .seconds(100)
    #expect(pacer.schedule(500, at: now) == now + .milliseconds(450))
  }

  @Test func chunksDoNotDependOnHowTheFileIsRead() {
    let contents = noise(1_000_000) + [UInt8](repeating: 0, count: 600_000)
    let lists = [4099, 1 << 20].map { step in
      var lister = ChunkLister(
        fileSize: UInt64(contents.count), digester: Digester(secret: noise(Digester.secretBytes)))
      var chunks: [Chunk] = []
      for start in stride(from: 0, to: contents.count, by: step) {
        contents[start...].prefix(step).withUnsafeBytes { lister.add($0, to: &chunks) }
      }
      lister.endChunk(in: &chunks)
      return chunks
    }
    #expect(lists[0] == lists[1])
    #expect(lists[0].map(\.length).reduce(0, +) == 1_600_000)
    #expect(lists[0].dropLast().allSatisfy { (48 << 10...256 << 10).contains($0.length) })
  }
}
