import NearbyDBus
import NearbySystem

/// One of this machine's Wi-Fi radios, as it was at one moment.
package struct WiFiRadio: Sendable {
  /// `NMDeviceType`, `NMDeviceState` and `NMDeviceWifiCapabilities`.
  private static let (wifiType, directType): (UInt32, UInt32) = (2, 30)
  private static let disconnected: UInt32 = 30
  private static let accessPointCapability: UInt32 = 0x40

  let device: WiFiDevice
  let directDevice: WiFiDevice?
  let report: RadioReport
  /// The name of the user's own connection on it.
  package let network: String?

  package var interface: String { device.name }
  package var canHost: Bool { !report.hostable.isEmpty }
  package var canHostOn5GHz: Bool { report.hostable.contains(where: \.is5GHz) }
  package var hasWiFiDirect: Bool { report.directAddress != nil }

  /// The radio that suits a direct link best.
  ///
  /// - Throws: `WiFiObstacle` or `CancellationError`.
  static func best() async throws -> WiFiRadio {
    do {
      guard let radio = try await withTimeout(WiFiLimits.survey, survey) else { throw WiFiObstacle.failed }
      return radio
    } catch  where !(error is WiFiObstacle || error is CancellationError) {
      throw WiFiObstacle.noNetworkManager
    }
  }

  /// The same, if this user may use it. A transfer finds that out by trying, which is quicker.
  package static func bestIfPermitted() async throws -> WiFiRadio {
    let radio = try await best()
    let isPermitted = try await withTimeout(WiFiLimits.survey) { try await NetworkManager().permitsProfiles }
    guard isPermitted == true else { throw isPermitted == nil ? WiFiObstacle.failed : .notPermitted }
    return radio
  }

  @Sendable private static func survey() async throws -> WiFiRadio {
    let manager = try await NetworkManager()
    var (wifi, direct): ([(device: WiFiDevice, state: UInt32)], [WiFiDevice]) = ([], [])
    for path in try await manager.paths("Devices", of: NetworkManager.root) {
      let interface = NetworkManager.interface("Device", at: path)
      // A device may go while it is asked about.
      guard let type = try? await manager.number("DeviceType", of: interface),
        [wifiType, directType].contains(type),
        let name = try? await manager.text("Interface", of: interface),
        let state = try? await manager.number("State", of: interface)
      else { continue }
      let device = WiFiDevice(path: path, name: name)
      if type == wifiType {
        wifi.append((device, state))
      } else if state == disconnected {
        direct.append(device)
      }
    }
    guard !wifi.isEmpty else { throw WiFiObstacle.noRadio }
    for property in ["WirelessEnabled", "WirelessHardwareEnabled"]
    where try await manager.bus.property(property, of: NetworkManager.root) == .bool(false) {
      throw WiFiObstacle.blocked
    }
    let usable = wifi.filter { $0.state >= disconnected }.map(\.device)
    guard !usable.isEmpty else { throw WiFiObstacle.noRadio }

    var radios: [WiFiRadio] = []
    for device in usable {
      let partner = direct.first { $0.name == "p2p-dev-\(device.name)" }
      if let radio = try await WiFiRadio(device, direct: partner, in: manager) { radios.append(radio) }
    }
    guard let best = radios.min(by: { $0.report.use.rawValue < $1.report.use.rawValue }) else {
      throw WiFiObstacle.busy
    }
    return best
  }

  /// Nil if it is taken by a direct link that cannot be shared.
  private init?(_ device: WiFiDevice, direct: WiFiDevice?, in manager: NetworkManager) async throws {
    (self.device, directDevice) = (device, direct)
    if let channel = RaisedLinks.accessPointChannel(of: device.name) {
      (report, network) = (RadioReport(use: .hosting, hostable: [channel]), nil)
      return
    }
    network = try await device.connection(in: manager)?.name
    guard network != WiFiProfile.name, let kernel = try? WirelessRadio(interface: device.name) else {
      return nil
    }
    let wireless = NetworkManager.interface("Device.Wireless", at: device.path)
    let hosts =
      try await manager.number("WirelessCapabilities", of: wireless) & Self.accessPointCapability != 0
    report = RadioReport(
      use: network == nil ? .idle : .keepsNetwork,
      hostable: Set(WiFiChannel.allCases.filter { hosts && kernel.hostable.contains($0.frequency) }),
      joinable: Set(WiFiChannel.allCases.filter { kernel.joinable.contains($0.frequency) }),
      directAddress: direct == nil ? nil : try? DirectAddress(bytes: kernel.directAddress))
  }
}
