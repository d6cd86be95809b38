import Nearby
import NearbySystem
import Testing

@testable import NearbyQuickShare

@Suite struct DiscoveryTests {
  private let namelessPhone = [0x32] + [UInt8](repeating: 0, count: 16)

  private func receiver(_ id: String, _ info: [UInt8], at host: String, stating stated: String? = nil) throws
    -> Advertisement
  {
    try Advertisement(
      Advertisement.service(endpointID: Array(id.utf8), info: info, at: .init(host: stated)),
      at: [PeerAddress(host: host, port: 9)!])
  }

  @Test func theInstanceIsNamedAsOthersExpect() throws {
    let service = try Advertisement.service(
      endpointID: Array("PEER".utf8), info: [], at: .init(frequency: 5180))
    #expect(service.name == "I1BFRVL8n14AAA")
    #expect(service["f"] == Array("5180".utf8) && service["IPv4"] == nil)
  }

  @Test func aDescriptionMayLackANameAndHaveRecords() throws {
    #expect(try EndpointInfo(namelessPhone).shownName == "Unnamed phone")
    #expect(
      try EndpointInfo(EndpointInfo(name: "Küche").encoded + [9, 1, 0, 1, 2, 7, 8]).scanProof == [7, 8])
    #expect(throws: MalformedData.self) { try EndpointInfo([0x52] + namelessPhone.dropFirst()) }
    #expect(throws: MalformedData.self) { try EndpointInfo(namelessPhone + [UInt8](0..<115)) }
  }

  @Test(arguments: [("10.0.0.2", 2), ("10.0.0.1", 1), ("127.0.0.1", 1), ("0.0.0.0", 1), ("::1", 1), ("x", 1)])
  func theStatedAddressIsTriedLastAndNeverLeadsHere(stated: String, count: Int) throws {
    let addresses = try receiver("AAAA", namelessPhone, at: "10.0.0.1", stating: stated).addresses
    #expect(addresses.count == count && addresses[0].host == "10.0.0.1")
  }

  @Test func onlyAPhoneLingersAndOnlyUntilItIsBackOrLongGone() throws {
    let phone = try receiver("AAAA", namelessPhone, at: "10.0.0.1")
    let laptop = try receiver("BBBB", EndpointInfo(name: "desk").encoded, at: "10.0.0.2")
    var (list, start) = (ReceiverList(), ContinuousClock.now)
    list.update(to: [phone, laptop], at: start)
    list.update(to: [], at: start)
    list.update(to: [], at: start + .seconds(19))
    #expect(list.receivers == [phone] && list.nextExpiry == start + .seconds(20))
    var later = list
    later.update(to: [], at: start + .seconds(20))
    #expect(later.receivers.isEmpty && later.nextExpiry == nil)
    let renamed = try receiver("CCCC", namelessPhone, at: "10.0.0.1")
    list.update(to: [renamed], at: start + .seconds(19))
    #expect(list.receivers == [renamed])
  }
}
