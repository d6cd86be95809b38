package import NearbySystem

/// An interface for as long as it surely stays on one network: a lost link or a new address makes it another.
package struct Attachment: Hashable, Sendable {
  private let index: UInt32
  private let linkChanges: UInt32
  /// IPv6 addresses come and go on one network.
  private let subnets: Set<NetworkInterface.Subnet>

  package init(_ interface: NetworkInterface) {
    (index, linkChanges) = (interface.index, interface.linkChanges)
    subnets = Set(interface.subnets.filter { $0.address.family == .ipv4 })
  }
}

/// Where strangers may learn who a peer is.
///
/// It names attachments rather than interfaces, so it covers no new network however late it is brought up to date.
package enum Exposure: Hashable, Sendable {
  /// Where somebody calls from.
  package enum Origin: Sendable {
    case network(Attachment)
    case radio
    case unknown

    /// Asks the kernel for the way back.
    package init(of address: PeerAddress?) {
      guard let ip = address?.socketAddress else {
        self = address == nil ? .unknown : .radio
        return
      }
      self = NetworkInterface.leading(to: ip).map { .network(Attachment($0)) } ?? .unknown
    }
  }

  case everywhere
  case only(Set<Attachment>, radios: Bool)

  package static let nowhere: Exposure = .only([], radios: false)

  /// `origin` is looked up only if it matters.
  package func covers(_ origin: @autoclosure () -> Origin) -> Bool {
    guard case .only(let attachments, let radios) = self else { return true }
    return switch origin() {
    case .network(let attachment): attachments.contains(attachment)
    case .radio: radios
    case .unknown: false
    }
  }

  func covers(_ interface: NetworkInterface) -> Bool { covers(.network(Attachment(interface))) }
}
