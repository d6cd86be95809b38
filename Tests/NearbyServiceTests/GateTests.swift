import Nearby
import NearbySystem
import NearbyTransfer
import Testing

@testable import NearbyService

@Suite struct RequestTests {
  @Test func eachKeepsItsBytesAndReadsBack() throws {
    #expect(Request.pairing.encoded == [10, 1, 64])
    #expect(Request.fetch(mayAsk: true).encoded == [10, 1, 65])
    #expect(Request.fetch(mayAsk: false).encoded == [10, 1, 65, 27, 0])
    #expect(Request.restore.encoded == [10, 1, 66])
    let offer = Offer(names: [try FileName("a")], byteCount: 1)
    #expect(Request.offer(offer, folderTag: [7]).encoded == offer.invitationContext + [64, 1, 7])
    let token = [UInt8](1...16)
    let requests: [Request] = [
      .pairing, .restore, .fetch(mayAsk: true), .fetch(mayAsk: false), .offer(offer, folderTag: nil),
      .offer(offer, folderTag: [7]), .offer(offer, folderTag: nil, notice: token),
      .notice(AdvanceNotice(token: token, folder: try RelativePath("b/c"), names: offer.names)),
    ]
    #expect(try requests.map { try Request(decoding: $0.encoded) } == requests)
    #expect(throws: NearbyError.self) { try Request(decoding: [10, 1, 67]) }
    #expect(throws: NearbyError.self) { try Request(decoding: [10, 1, 68]) }
  }

  @Test(arguments: Role.allCases)
  func noReasonNamesACommandOrAnOption(role: Role) {
    let refusals: [Refusal] = [
      .notTheExpectedSender, .notTrusted, .nobodyToAsk, .notAllowed(.update), .notAllowed(.check),
      .notAllowed(.mirror), .archiveNotAllowed, .notOneFile, .busy, .notVisible, .pairingUnconfirmed,
      .notAPairing,
    ]
    for word in refusals.flatMap({ $0.reason(from: role).message.split(separator: " ") }) {
      #expect(!word.hasPrefix("-") && !word.drop { $0 == "'" }.hasPrefix("near"))
    }
  }
}

@Suite(.timeLimit(.minutes(1))) struct VisitTests {
  private let visits: Visits<Int> = Visits(mostWaiting: 1, longestWait: .seconds(600))
  private let room: Room = Room(for: 1)

  private func begin(_ work: Int = 0, isResumable: Bool = true, in place: Room.Place? = nil) -> Visit<Int> {
    var offer = Offer(names: [], byteCount: 0)
    offer.retryTime = .seconds(600)
    let transfer = Transfer(.incoming, offer: offer, peer: listed("anna", id: 1, at: 1))
    return visits.begin(work, for: transfer, isResumable: isResumable, vacating: place)
  }

  private func fail(_ visit: Visit<Int>, with code: NearbyError.Code) async -> Visit<Int>.Turn {
    await visit.carry { throw NearbyError(code, "") }
  }

  private func ending(of turn: Visit<Int>.Turn) async -> NearbyError.Code? {
    if case .failure(let error) = await visits.settle(turn) { (error as? NearbyError)?.code } else { nil }
  }

  @Test func aRedialEndsTheLinkBeforeItAndOnlyTheLastTurnReportsTheEnd() async throws {
    let visit = begin()
    async let first = visit.carry { try await Promise<TransferSummary>().value }
    #expect(try await visits.resume { $0 == 0 } === visit)
    #expect(await visits.settle(first) == nil)
    #expect(await ending(of: fail(visit, with: .noSpace)) == .noSpace)
    #expect(visits.all.isEmpty)
  }

  @Test func itHoldsNoPlaceWhileItWaitsAndNeedsOneToGoOn() async throws {
    let visit = begin(in: room.place(for: nil))
    _ = await fail(visit, with: .linkLost)
    let other = try #require(room.place(for: nil))
    let error = await #expect(throws: NearbyError.self) { try await visits.resume { _ in true } }
    #expect(error?.code == .noRoom)
    other.leave()
    #expect(try await visits.resume { _ in true } === visit && room.isFull)
  }

  @Test func aRedialAfterTheEndStartsAnew() async throws {
    let turn = await fail(begin(isResumable: false), with: .linkLost)
    #expect(try await visits.resume { _ in true } == nil)
    #expect(await ending(of: turn) == .streamCut)
  }

  @Test func theOldestOfTooManyStopsWaiting() async throws {
    let (old, new) = (begin(0), begin(1))
    let turn = await fail(old, with: .linkLost)
    _ = await fail(new, with: .linkLost)
    #expect(await ending(of: turn) == .linkLost)
    #expect(try await visits.resume { $0 == 1 } === new)
  }

  @Test func oneDeviceGetsOnlyItsShareOfARoom() throws {
    let room = Room(for: 2, ofOneDevice: 1)
    let place = try #require(room.place(for: deviceID(1)))
    #expect(room.place(for: deviceID(1)) == nil && place.take())
    #expect(room.place(for: deviceID(2)) != nil && room.place(for: deviceID(3)) == nil)
  }
}
