import NearbySystem
import Testing

@testable import Nearby

@Suite struct PeerListTests {
  private typealias Samples = DiscoverySamples

  private func sighting(_ service: AnnouncedService, _ hosts: String...) -> Sighting {
    Sighting(
      txt: service.txt, addresses: hosts.map { Samples.address($0, port: service.port) },
      interface: Samples.interface("10.0.0.1", "fd00::1"))
  }

  private func listed(_ sightings: Sighting..., excluding excluded: Peer? = nil) -> [DiscoveredPeer] {
    var list = PeerList(excluding: excluded)
    list.update(from: sightings)
    return list.peers
  }

  @Test func aPeerOnSeveralLinksIsOneEntryWithItsNewestInfoAndBestAddressFirst() {
    var newer = Samples.service(revision: 2)
    newer.txt.info = ["state": "new"]
    let peers = listed(
      sighting(Samples.service(), "192.168.9.9", "fe80::2", "10.0.0.2"),
      sighting(newer, "fd00::2", "10.0.0.2"))
    #expect(peers.map(\.info) == [["state": "new"]])
    #expect(peers.first?.addresses.map(\.host) == ["10.0.0.2", "fd00::2", "fe80::2", "192.168.9.9"])
  }

  @Test func programsThatShareAnIdentityAreListedApartButNeverOneself() {
    let services = (1...3).map { Samples.service(instance: UInt64($0), port: UInt16($0)) }
    let all = services.map { sighting($0, "10.0.0.2") }
    #expect(listed(all[0], all[1], all[2], excluding: services[1].txt.peer).map(\.peer.instance) == [1, 3])
  }

  @Test func aKilledPeerGivesWayToItsSuccessorAndDoesNotReturnAfterIt() {
    let killed = sighting(Samples.service(instance: 1, revision: 5), "10.0.0.2")
    let successor = sighting(Samples.service(instance: 2, revision: 6), "10.0.0.2", "fe80::2")
    var list = PeerList(excluding: nil)
    let instances = [[killed], [killed, successor], [killed]].map { sightings in
      list.update(from: sightings)
      return list.peers.map(\.peer.instance)
    }
    #expect(instances == [[1], [2], []])
  }

  @Test func anotherIdentityAtTheSameAddressDisplacesNobody() {
    let other = sighting(Samples.service("eve", id: 2, revision: 9), "10.0.0.2")
    #expect(listed(other, sighting(Samples.service(), "10.0.0.2")).map(\.peer.name) == ["bob", "eve"])
  }

  @Test func eventsStartWithTheCurrentListThenGiveNetChangesUntilTheEnd() async {
    let (ann, bob) = (Samples.service("ann", id: 2), Samples.service())
    let before = listed(sighting(ann, "10.0.0.3"), sighting(bob, "10.0.0.2"))
    let after = listed(sighting(bob, "10.0.0.4"))
    let browser = Browser(for: Samples.type)
    browser.show(before)
    var events = browser.events.makeAsyncIterator()
    #expect([await events.next(), await events.next()] == before.map(Browser.Event.found))
    browser.show([])
    browser.show(after)
    #expect([await events.next(), await events.next()] == [.lost(before[0]), .changed(after[0])])
    browser.end()
    #expect(await events.next() == nil)
  }

  @Test func cancellingATaskEndsItsEvents() async {
    let browser = Browser(for: Samples.type)
    let task = Task { await browser.events.contains { _ in true } }
    task.cancel()
    #expect(await task.value == false)
  }
}
