import Nearby
import Testing

@testable import NearbyService

@Suite struct RediallingTests {
  private let start: ContinuousClock.Instant = .now
  private let lost: NearbyError = NearbyError(.linkLost, "")

  private func refusal(_ reason: NearbyError.Code) -> NearbyError {
    NearbyError(.declined, "", cause: NearbyError(reason, ""))
  }

  /// The code with which a call ends after `errors`, one a second. Nil while it goes on.
  private func ending(after errors: [NearbyError], _ change: (inout Redialling) -> Void = { _ in })
    -> NearbyError.Code?
  {
    var redialling = Redialling(for: .seconds(2))
    change(&redialling)
    do {
      for (second, error) in errors.enumerated() {
        _ = try redialling.timeLeft(
          after: error, with: listed("desk", id: 1, at: 1), at: start + .seconds(second), furthest: 0)
      }
      return nil
    } catch {
      return (error as? NearbyError)?.code
    }
  }

  @Test func onlyProgressBuysMoreTime() {
    var redialling = Redialling(for: .seconds(60))
    func timeLeft(at second: Int, furthest: UInt64) -> Duration? {
      try? redialling.timeLeft(
        after: lost, with: listed("desk", id: 1, at: 1), at: start + .seconds(second), furthest: furthest)
    }
    #expect(timeLeft(at: 0, furthest: 5) == .seconds(60))
    #expect(timeLeft(at: 500, furthest: 6) == .seconds(60))
    #expect(timeLeft(at: 540, furthest: 6) == .seconds(20))
    #expect(timeLeft(at: 560, furthest: 6) == nil)
  }

  @Test func noRetryTimeMeansNoRedial() {
    #expect(ending(after: [lost]) { $0 = Redialling(for: .zero) } == .linkLost)
  }

  @Test func aLostLinkIsRedialledForItsTimeUnlessItCarriedAStream() {
    #expect(ending(after: [lost, lost]) == nil && ending(after: [lost, lost, lost]) == .linkLost)
    #expect(ending(after: [lost, NearbyError(.peerNotFound, "")]) == .linkLost)
    #expect(ending(after: [lost]) { $0.isResumable = false } == .streamCut)
    #expect(ending(after: [lost, refusal(.notTrusted)]) == .declined)
  }

  @Test func aPeerThatIsBusyOrStoppingIsWaitedForOnlyWhereTheTermsSaySo() {
    let (busy, stopping) = (refusal(.noRoom), refusal(.shutDown))
    #expect(ending(after: [busy]) == .declined && ending(after: [lost, busy]) == nil)
    #expect(ending(after: [busy, busy]) { $0.waitsForRoom = true } == nil)
    #expect(ending(after: [busy, busy, busy]) { $0.waitsForRoom = true } == .declined)
    #expect(ending(after: [stopping]) == .declined)
    #expect(ending(after: [stopping]) { $0.outlastsShutdown = true } == nil)
  }
}
