import Nearby
import NearbySystem
import Testing

@testable import NearbyLocalSend

@Suite struct DiscoveryTests {
  private func device(
    _ alias: String = "phone", at host: String, scheme: String = "https",
    fingerprint: String = String(repeating: "AB", count: 32)
  ) -> LocalSendDevice? {
    let info = DeviceInfo(alias: alias, fingerprint: fingerprint, port: 7, protocol: scheme)
    return LocalSendDevice(info, from: SocketAddress(host: host, port: 999)!)
  }

  @Test func oneDeviceOnSeveralLinksIsOneEntryWithIPv4First() {
    for scheme in ["https", "http"] {
      var list = DeviceList()
      let changes = ["fd00::1", "10.0.0.1", "10.0.0.1"].map { list.add(device(at: $0, scheme: scheme)!) }
      #expect(changes == [true, true, false])
      #expect(list.devices.map { $0.addresses.map(\.description) } == [["10.0.0.1:7", "[fd00::1]:7"]])
    }
  }

  @Test func aForgedSightingChangesNoDevice() {
    var list = DeviceList()
    let real = device(at: "10.0.0.1")!
    for sighting in [real, device("other", at: "10.0.0.2")!, device(at: "10.0.0.1", scheme: "http")!] {
      list.add(sighting)
    }
    #expect(list.devices.count == 3 && list.devices[0] == real)
  }

  @Test func aFloodIsBounded() {
    var list = DeviceList()
    for number in 0..<1000 {
      list.add(device(at: "10.0.\(number / 256).\(number % 256)")!)
      list.add(device("\(number)", at: "10.0.0.1")!)
    }
    #expect(list.devices.count == LocalSendLimits.devices)
    #expect(list.devices[0].addresses.count == LocalSendLimits.addressesPerDevice)
  }

  @Test func anEncryptedDeviceNeedsAFingerprintThatCanBeChecked() {
    #expect(device(at: "10.0.0.1", fingerprint: "random") == nil)
    #expect(device(at: "10.0.0.1", scheme: "http", fingerprint: "random") != nil)
    #expect(device(at: "10.0.0.1", scheme: "http")?.fingerprint == nil)
  }

  @Test(arguments: [
    ("10.1.2.3", 8, 253), ("10.1.2.3", 28, 14), ("10.1.2.3", 32, 0), ("127.0.0.1", 8, 0), ("fd00::1", 64, 0),
  ])
  func aScanStaysWithinTheSubnetAndThe24(host: String, prefix: Int, count: Int) {
    let subnet = NetworkInterface.Subnet(address: SocketAddress(host: host, port: 0)!, prefixLength: prefix)
    let neighbours = SubnetScan.neighbours(on: [
      NetworkInterface(index: 2, name: "eth0", flags: [], subnets: [subnet])
    ])
    #expect(neighbours.count == count)
    #expect(neighbours.allSatisfy { $0.host.hasPrefix("10.1.2.") && $0.host != host && $0.port == 53317 })
  }
}

@Test(arguments: [
  ("mobile", false, true), ("desktop", false, true), ("desktop", true, false), ("headless", false, false),
])
func onlyAnAppIsTakenToShowMessages(type: String, offersDownloads: Bool, shows: Bool) {
  let info = DeviceInfo(alias: "a", deviceType: type, download: offersDownloads)
  let device = LocalSendDevice(info, fingerprint: nil, at: SocketAddress(host: "10.0.0.2", port: 1)!)
  #expect(device.showsMessages == shows)
}
