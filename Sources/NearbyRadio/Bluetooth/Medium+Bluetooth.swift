package import Nearby
import NearbySystem

extension Medium {
  /// L2CAP channels, and advertisements through BlueZ. Nothing is opened or loaded until it is used.
  package static let bluetooth: Medium = {
    var medium = Medium(name: "bluetooth", transport: ChannelTransport(), discovery: BluetoothDiscovery())
    medium.pathMaker = DirectWiFi.automatic
    return medium
  }()
}

private struct BluetoothDiscovery: DiscoverySource {
  func announce(_ announcement: Announcement) async { await Beacon.run(for: announcement) }

  func browse(into feed: Browser.Feed) async { await Scanner(feed: feed).run() }
}

/// Where a channel leads, and by which of this machine's adapters.
struct ChannelRoute: Hashable, Sendable {
  let device: BluetoothAddress
  let psm: UInt16
  let adapter: BluetoothAddress

  var address: PeerAddress {
    PeerAddress(medium: Medium.bluetooth.name, host: device.description, port: psm, detail: self)
  }
}
