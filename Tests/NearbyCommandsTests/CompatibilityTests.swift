import Nearby
import NearbyService
import NearbySystem
import NearbyTransfer
import Testing

@testable import NearbyFrontEnd

/// Settings as the first release stored them. Never change those files; add a folder for a new format.
@Suite struct CompatibilityTests {
  private let settings: SettingsFolder = SettingsFolder(
    home: "/home/u", configHome: BytePath(repository + "/fixtures/compatibility/settings-1"))

  @Test func theIdentityKeepsItsID() throws {
    let id = try Identity(storedAt: settings.identityPath).id
    #expect(id.description == "7a16c63a4e38d4ad6623290fce4fd309bed93375c73a0cc996e807d8d30420f2")
  }

  @Test func theKnownDevicesKeepTheirNamesAndTrust() async throws {
    let expected = [
      KnownDevice(id: deviceID(0x11), name: "Büro PC", address: address(7)),
      KnownDevice(
        id: deviceID(0x22), name: "laptop", isTrusted: true, address: PeerAddress("[fd00::2]:7001")),
      KnownDevice(id: deviceID(0x33), isTrusted: true),
    ]
    #expect(try await settings.knownDevices.devices == expected)
  }

  @Test func devicesKeepTheirFoldersAndRights() async throws {
    let store = KnownDeviceStore(folder: BytePath(repository + "/fixtures/compatibility/folders-1/nearby"))
    let odd = LocalPath(bytes: "/srv/Anna's 100%\ncaf".utf8 + [0xE9])
    #expect(
      try await store.devices.map(\.ownFolder) == [.init(odd, allowsMirrors: true), .init("/srv/phone")])
  }

  @Test func theConfigKeepsItsMeaning() throws {
    let (send, receive) = (try settings.defaults(for: .nearsend), try settings.defaults(for: .nearrecv))
    #expect([send.text(.name), send.text(.to), send.text(.exclude)] == ["Old box", "laptop", "*.tmp"])
    #expect(send.time(.retry) == .seconds(120))
    #expect([receive.text(.dir), receive.text(.port)] == ["/home/u/drop", "7001"])
    #expect(receive.has(.trustedOnly) && receive.has(.noSync) && receive.size(.maxSize) == 2 << 30)
  }
}
