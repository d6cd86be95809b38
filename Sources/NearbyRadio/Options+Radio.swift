public import Nearby

extension DiscoveryOptions {
  /// Whether to also be found, and to look, over Bluetooth LE. It lets in people who are not on the network.
  ///
  /// A sender, a receiver and an open session need nothing more. While Bluetooth is off or absent, the network
  /// alone is used.
  public var usesRadio: Bool {
    get { media.contains(.bluetooth) }
    set { media.setUsesRadio(newValue) }
  }
}

extension SessionOptions {
  /// Whether the session may invite peers that a browser found over Bluetooth LE.
  public var usesRadio: Bool {
    get { media.contains(.bluetooth) }
    set { media.setUsesRadio(newValue) }
  }
}

extension [Medium] {
  /// The radio ranks last.
  fileprivate mutating func setUsesRadio(_ isOn: Bool) {
    guard isOn != contains(.bluetooth) else { return }
    self = isOn ? self + [.bluetooth] : filter { $0 != .bluetooth }
  }
}
