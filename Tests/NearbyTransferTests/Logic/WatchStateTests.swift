import NearbyFiles
import NearbySystem
import Testing

@testable import NearbySource

@Suite struct WatchStateTests {
  static let everything = Changes(allOf: ["p"])

  static func paths(_ names: some Sequence<String>) -> Changes {
    var changes = Changes()
    for name in names { changes.insert([FileName(checked: Array(name.utf8))], below: "p") }
    return changes
  }

  /// A state with a clock that jumps.
  final class Bench {
    var now = ContinuousClock.now
    lazy var state = WatchState(of: everything, at: now)

    var standing: WatchState.Standing { state.standing(at: now) }

    init(isFresh: Bool = false) { if !isFresh { run() } }

    func note(_ names: String...) { state.note(paths(names), at: now) }

    func begin() -> WatchState.Pass? {
      now = max(now, state.nextPass)
      return state.begin(at: now)
    }

    /// Runs the next pass, and returns it.
    @discardableResult
    func run(
      _ ending: WatchState.Report.Ending = .finished, _ fill: (inout WatchState.Report) -> Void = { _ in }
    )
      -> WatchState.Pass?
    {
      let pass = begin()
      var report = WatchState.Report(ending)
      if pass?.changes == everything { report.wholeListing = .milliseconds(1) }
      fill(&report)
      state.end(with: report, at: now)
      return pass
    }
  }

  @Test func itIsCurrentOnlyOnceAllIsConfirmed() {
    let bench = Bench(isFresh: true)
    #expect(bench.standing == .sending)
    #expect(bench.run()?.changes == Self.everything)
    #expect(bench.standing == .current)
    #expect(bench.begin()?.changes.isEmpty == true)
    #expect(bench.standing == .current)
    bench.note("a")
    bench.state.end(with: .init(.finished), at: bench.now)
    #expect(bench.standing == .sending)
    #expect(bench.run()?.changes == Self.paths(["a"]))
    #expect(bench.standing == .current)
  }

  @Test func aBurstThatNeverEndsIsSentAfterASecond() {
    let bench = Bench()
    let start = bench.now
    repeat {
      bench.note("log")
      bench.now += .milliseconds(10)
    } while bench.state.begin(at: bench.now) == nil && bench.now - start < .seconds(5)
    #expect(bench.now - start == .seconds(1))
  }

  @Test func aFailureWaitsLongerEachTimeAndHoldsUpNoOther() {
    let bench = Bench()
    bench.note("bad")
    var tries: [ContinuousClock.Instant] = []
    for _ in 0..<40 where tries.count < 7 {
      let pass = bench.begin()
      var report = WatchState.Report(.finished)
      report.failures = pass?.changes ?? Changes()
      if !report.failures.isEmpty { tries.append(bench.now) }
      bench.state.end(with: report, at: bench.now)
      #expect(bench.standing == .behind)
    }
    #expect(
      zip(tries, tries.dropFirst()).map { $1 - $0 } == [1, 2, 4, 8, 16, 16].map { Duration.seconds($0) })
    bench.note("good")
    #expect(bench.run()?.changes == Self.paths(["good"]))
    #expect(bench.standing == .behind)
    bench.note("bad")
    bench.run()
    #expect(bench.standing == .current)
  }

  @Test func everythingIsListedWhenItCannotBeSure() {
    let bench = Bench()
    bench.run { $0.isCopyInDoubt = true }
    #expect(bench.standing == .sending)
    #expect(bench.run()?.changes == Self.everything)
    bench.run(.away)
    #expect(bench.standing == .waiting)
    #expect(bench.run()?.changes == Self.everything)
    let start = bench.now
    for _ in 0..<200 { if bench.run()?.changes.isEmpty == false { break } }
    #expect(bench.now - start == .seconds(3600))
  }

  @Test func aReceiverThatDoesNotAnswerIsWaitedFor() {
    let bench = Bench()
    _ = bench.begin()
    bench.state.noteDial(at: bench.now)
    bench.now += .seconds(2)
    #expect(bench.standing == .waiting)
    bench.state.noteAnswer()
    #expect(bench.standing == .current)
  }

  @Test func aReleaseCoversWhatWasHeldAndOutlastsAFailure() {
    let bench = Bench()
    bench.note("gone")
    bench.run { $0.heldRemovals = 500 }
    #expect(bench.run { $0.heldRemovals = 602 } == .init(changes: Self.everything, released: nil))
    #expect(bench.standing == .behind)
    bench.state.releaseRemovals(at: bench.now)
    bench.run(.away)
    #expect(bench.run() == .init(changes: Self.everything, released: 602))
    #expect(bench.standing == .current)
    bench.state.releaseRemovals(at: bench.now)
    #expect(bench.run()?.released == nil)
  }

  /// Against a model of the copy, with changes in the middle of passes.
  @Test(arguments: 1...100 as ClosedRange<UInt64>) func itConvergesAndNeverClaimsTooMuch(seed: UInt64) throws
  {
    var number = seed
    func draw(_ count: UInt64) -> Int {
      number = number &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
      return Int((number >> 33) % count)
    }
    let (bench, names) = (Bench(), ["a", "b", "c", "d", "e"])
    var (source, copy): ([String: Int], [String: Int]) = ([:], [:])
    var calmSince = bench.now
    for step in 0..<100 {
      let isCalm = step >= 60
      if step == 60 { calmSince = bench.now }
      let pass = try #require(bench.begin())
      let listed = source.filter { pass.changes.covers(Self.paths([$0.key])) }
      if !isCalm, draw(2) == 0 {
        let name = names[draw(5)]
        source[name] = step
        bench.note(name)
      }
      var report = WatchState.Report(isCalm ? .finished : [.finished, .finished, .failed, .away][draw(4)])
      if pass.changes == Self.everything { report.wholeListing = .zero }
      if !isCalm, draw(10) == 0 { (copy, report.isCopyInDoubt) = ([:], true) }
      for name in listed.keys.sorted() where report.ending == .finished {
        if !isCalm, draw(4) == 0 {
          report.failures.add(Self.paths([name]))
        } else {
          copy[name] = listed[name]
        }
      }
      bench.state.end(with: report, at: bench.now)
      #expect(bench.standing != .current || copy == source)
      if isCalm, bench.now - calmSince > .seconds(20) { #expect(bench.standing == .current) }
    }
  }
}
