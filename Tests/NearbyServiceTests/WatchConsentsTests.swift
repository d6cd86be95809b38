import Nearby
import NearbyTransfer
import Testing

@testable import NearbyService

@Suite struct WatchConsentsTests {
  @Test func aYesCoversOnlyTheSameSenderWatchNamesFolderAndRequests() throws {
    let sender = RemoteDevice(name: "anna", id: deviceID(1))
    var first = Offer(names: try ["a", "b"].map { try FileName($0) }, byteCount: 1, intent: .update)
    first.watchID = [1]
    var consents = WatchConsents()
    consents.add(first, from: sender, into: SaveTarget { _ in }, isAnswered: true)
    func isCovered(_ change: (inout Offer) throws -> Void) rethrows -> Bool {
      var pass = first
      try change(&pass)
      return consents.consent(covering: pass, from: sender) != nil
    }
    let changes: [(inout Offer) throws -> Void] = [
      { $0.names = [try FileName("c")] }, { $0.otherNameCount = 1 }, { $0.folder = try RelativePath("x") },
      { $0.intent = .mirror }, { $0.features = .archive }, { $0.watchID = [2] }, { $0.watchID = nil },
      { $0.text = "" },
    ]
    #expect(try changes.map(isCovered) == changes.map { _ in false })
    #expect(isCovered { ($0.id, $0.names, $0.byteCount) = ("next", [first.names[1]], 9) })
    let namesake = RemoteDevice(name: "anna", id: deviceID(2))
    #expect(consents.consent(covering: first, from: namesake) == nil)
    consents.revoke(first, from: sender)
    #expect(consents.consent(covering: first, from: sender) == nil)
  }

  @Test(arguments: [Offer.Intent.save, .check, .preview])
  func aYesToAnyOtherIntentHoldsOnce(intent: Offer.Intent) throws {
    let sender = RemoteDevice(name: "anna", id: deviceID(1))
    var offer = Offer(names: [try FileName("a")], byteCount: 1, intent: intent)
    offer.watchID = [1]
    var consents = WatchConsents()
    consents.add(offer, from: sender, into: SaveTarget { _ in }, isAnswered: true)
    #expect(consents.consent(covering: offer, from: sender) == nil)
  }
}
