import Nearby
import NearbySystem
import Testing

@testable import NearbyRadio

@Suite struct BluetoothTests {
  private let start = ContinuousClock.now

  private func route(_ number: UInt64) -> ChannelRoute {
    ChannelRoute(device: BluetoothAddress(number: number, isRandom: true), psm: 0x80, adapter: .any)
  }

  @Test func anAdvertisementIsAsTheManualSays() throws {
    #expect(Advertisement(psm: 0x81, token: 0x0102_0304).encoded == [1, 0x81, 1, 2, 3, 4])
    #expect(try Advertisement(decoding: [1, 0x81, 0, 0, 0, 9, 77]) == Advertisement(psm: 0x81, token: 9))
    #expect(try Advertisement.uuid(for: ServiceType("nearsend")) == "5c923e4e-783f-401b-969c-cc09b97bb5d2")
  }

  @Test(arguments: [[], [1, 0x80, 0, 0, 0], [2, 0x80, 0, 0, 0, 0], [1, 0x25, 0, 0, 0, 0]] as [[UInt8]])
  func aShortOrForeignAdvertisementIsRefused(bytes: [UInt8]) {
    #expect(throws: MalformedData.self) { try Advertisement(decoding: bytes) }
  }

  @Test func aPeerIsProbedOnceForEachTokenAndDroppedWhenSilent() throws {
    var sightings = Sightings()
    let bob = DiscoveredPeer(peer: try LocalPeer(name: "bob").peer)
    sightings.hear(token: 1, along: route(1), at: start)
    #expect(sightings.beginProbes() == [route(1)])
    sightings.endProbe(along: route(1), finding: bob, at: start)
    sightings.hear(token: 1, along: route(1), at: start + .seconds(1))
    #expect(sightings.due.isEmpty)
    sightings.hear(token: 2, along: route(1), at: start + .seconds(2))
    #expect(sightings.due == [route(1)] && sightings.peers == [bob])
    sightings.forgetSilent(at: start + .seconds(26))
    #expect(sightings.peers == [bob])
    sightings.forgetSilent(at: start + .seconds(27))
    #expect(sightings.peers.isEmpty)
  }

  @Test func junkIsProbedEverMoreRarelyWhateverItsToken() {
    var (sightings, probes) = (Sightings(), 0)
    for second in 0..<60 {
      let now = start + .seconds(second)
      sightings.hear(token: UInt32(second), along: route(1), at: now)
      for route in sightings.beginProbes() {
        probes += 1
        sightings.endProbe(along: route, finding: nil, at: now)
      }
    }
    #expect(probes == 7 && sightings.peers.isEmpty)
  }

  @Test func aCrowdIsBoundedAndProbedAFewAtATime() throws {
    var (sightings, probed) = (Sightings(), 0)
    for number in 1...100 as ClosedRange<UInt64> { sightings.hear(token: 1, along: route(number), at: start) }
    while case let routes = sightings.beginProbes(), !routes.isEmpty {
      #expect(routes.count == 4 && sightings.due.isEmpty)
      probed += routes.count
      for route in routes { sightings.endProbe(along: route, finding: nil, at: start) }
    }
    #expect(probed == 64)
  }
}
