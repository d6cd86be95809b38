import Nearby
import NearbyLocalSend
import NearbySystem
import Testing

@testable import NearbyCommands

@Suite struct LocalSendChoiceTests {
  private let address: SocketAddress = SocketAddress(host: "10.0.0.1", port: 53317)!

  private func key(_ number: UInt8) -> DeviceID { DeviceID(bytes: Array(repeating: number, count: 32))! }

  private func device(_ name: String, _ number: UInt8?) -> LocalSendDevice {
    LocalSendDevice(name: name, fingerprint: number.map(key), addresses: [address])
  }

  private func choice(_ text: String, _ known: KnownDevices = KnownDevices()) -> LocalSendChoice {
    LocalSendChoice(PeerSelector(text)!, known: known)
  }

  @Test func itNeverGuessesBetweenStrangers() {
    let (first, second, mimic) = (device("Phone", 1), device("phone", 2), device(key(1).short, 3))
    #expect(choice("PHONE").verdict(among: [first, mimic]) == .firstContact(first))
    #expect(choice("phone").verdict(among: [first, second]) == .ambiguous([first, second]))
    #expect(choice(key(1).short).verdict(among: [mimic, first]) == .firstContact(first))
    #expect(choice(key(2).description).verdict(among: [first, second]) == .certain(second))
  }

  @Test func aRememberedCertificateWinsAndIsNeverTradedForNone() throws {
    var known = KnownDevices()
    known.remember(key(1), named: "phone", at: PeerAddress(address), speaksLocalSend: true)
    known = try KnownDevices(decoding: known.encoded)
    let others = [device("phone", 2), device("phone", nil)]
    #expect(choice("phone", known).verdict(among: others) == .otherKeys(others))
    #expect(
      choice("phone", known).verdict(among: others + [device("phone", 1)]) == .certain(device("phone", 1)))
    #expect(others.allSatisfy(known.suspects) && !known.trusts(key(1)))
  }

  @Test func claimingTheIDOfOneOfOursGainsNothing() {
    var known = KnownDevices()
    known.trust(key(1), named: "desk")
    #expect(choice("desk", known).meansOurOwn && choice(key(1).description, known).meansOurOwn)
    let listing = PeerListing(device("desk", 1), known: known)
    #expect(!listing.isTrusted && listing.remark == "LocalSend, not the remembered key")
    #expect(PeerListing(device("other", 1), known: known).remark == "LocalSend")
  }
}
