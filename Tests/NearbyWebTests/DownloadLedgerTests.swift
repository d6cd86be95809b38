import Testing

@testable import NearbyWeb

/// Positions are in MiB, of a file of 10.
@Suite struct DownloadLedgerTests {
  private var ledger = DownloadLedger(size: 10 << 20)
  private var now = ContinuousClock.now
  private var transfers = 0

  /// A request from `start`, to `end` or open-ended, whose client hangs up at `cut`.
  private mutating func get(_ start: UInt64, to end: UInt64? = nil, cut: UInt64? = nil) {
    let range = start << 20..<(end ?? 10) << 20
    #expect(transfers == 0 || ledger.continues(with: range, at: now))
    if ledger.beginRequest(for: range, isOpenEnded: end == nil) { transfers += 1 }
    ledger.note(written: start << 20..<(cut ?? end ?? 10) << 20)
    ledger.endRequest(at: now)
  }

  private mutating func settle(after pause: Duration = .zero) -> Bool? {
    now += pause
    return ledger.settle(at: now)
  }

  @Test mutating func overlappingPiecesInAnyOrderAreOneTransfer() {
    get(7)
    get(0, cut: 4)
    #expect(settle() == nil)
    get(3, to: 8)
    #expect(settle() == true && transfers == 1 && ledger.resumedBytes == 0)
    get(9)
    #expect(transfers == 1 && !ledger.continues(with: 0..<10 << 20, at: now))
  }

  @Test mutating func aResumeFromAnotherRunIsWholeOnceNothingElseIsAskedFor() {
    get(3)
    #expect(settle() == nil)
    #expect(settle(after: WebLimits.downloadPause) == true && ledger.resumedBytes == 3 << 20)
  }

  @Test mutating func seekingToTheEndIsNoResume() {
    get(0, cut: 1)
    #expect(settle(after: WebLimits.downloadPause) == false)
    get(8)
    #expect(settle(after: WebLimits.downloadPause) == false)
  }

  @Test mutating func aStoppedDownloadIsFinishedByItsHoles() {
    get(0, cut: 2)
    get(5, cut: 7)
    #expect(settle(after: WebLimits.downloadPause) == false)
    get(2, cut: 5)
    get(7)
    #expect(settle() == true && transfers == 2)
  }
}
