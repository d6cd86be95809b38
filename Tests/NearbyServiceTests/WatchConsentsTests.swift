import Nearby
import NearbyTransfer
import Testing

@testable import NearbyService

@Suite struct WatchConsentsTests {
  private let start: Moment = .now

  @Test(arguments: [true, false])
  func aYesLapsesAfterADayOfSilenceByEitherClock(isSteady: Bool) throws {
    func hour(_ count: Int) -> Moment {
      let time = Duration.seconds(count * 3600)
      return Moment(
        steady: start.steady + (isSteady ? time : .zero), calendar: start.calendar + (isSteady ? .zero : time)
      )
    }
    let sender = RemoteDevice(name: "anna", id: deviceID(1))
    var offer = Offer(names: [try FileName("a")], byteCount: 1, intent: .update)
    offer.watchID = [1]
    var consents = WatchConsents()
    func holds(at count: Int) -> Bool? {
      consents.consent(covering: offer, from: sender, at: hour(count))?.isAnswered
    }
    consents.add(offer, from: sender, into: SaveTarget { _ in }, on: .answer, at: start)
    #expect([holds(at: 24), holds(at: 25)] == [true, false])
    consents.renew(offer, from: sender, at: hour(30))
    #expect([holds(at: 54), holds(at: 55)] == [true, false])
    consents.add(offer, from: sender, into: SaveTarget { _ in }, on: .options, at: hour(55))
    #expect(holds(at: 55) == false)
  }

  @Test func aYesCoversOnlyTheSameSenderWatchNamesFolderAndRequests() throws {
    let sender = RemoteDevice(name: "anna", id: deviceID(1))
    var first = Offer(names: try ["a", "b"].map { try FileName($0) }, byteCount: 1, intent: .update)
    first.watchID = [1]
    var consents = WatchConsents()
    consents.add(first, from: sender, into: SaveTarget { _ in }, on: .answer, at: start)
    func isCovered(_ change: (inout Offer) throws -> Void) rethrows -> Bool {
      var pass = first
      try change(&pass)
      return consents.consent(covering: pass, from: sender, at: start) != nil
    }
    let changes: [(inout Offer) throws -> Void] = [
      { $0.names = [try FileName("c")] }, { $0.otherNameCount = 1 }, { $0.folder = try RelativePath("x") },
      { $0.intent = .mirror }, { $0.features = .archive }, { $0.watchID = [2] }, { $0.watchID = nil },
      { $0.text = "" },
    ]
    #expect(try changes.map(isCovered) == changes.map { _ in false })
    #expect(isCovered { ($0.id, $0.names, $0.byteCount) = ("next", [first.names[1]], 9) })
    let namesake = RemoteDevice(name: "anna", id: deviceID(2))
    #expect(consents.consent(covering: first, from: namesake, at: start) == nil)
    consents.revoke(first, from: sender)
    #expect(consents.consent(covering: first, from: sender, at: start) == nil)
  }

  @Test(arguments: [Offer.Intent.save, .check, .preview])
  func aYesToAnyOtherIntentHoldsOnce(intent: Offer.Intent) throws {
    let sender = RemoteDevice(name: "anna", id: deviceID(1))
    var offer = Offer(names: [try FileName("a")], byteCount: 1, intent: intent)
    offer.watchID = [1]
    var consents = WatchConsents()
    consents.add(offer, from: sender, into: SaveTarget { _ in }, on: .answer, at: start)
    #expect(consents.consent(covering: offer, from: sender, at: start) == nil)
  }
}
