package import Nearby
import NearbySystem

/// A PEER as the user wrote it.
package enum PeerSelector: Hashable, Sendable {
  case id(DeviceID)
  /// A name, or the start of an ID: `3f2a9c01d4e5` may be either, since containers have such host names.
  case label(String)
  case address(PeerAddress)
  case host(String, port: UInt16)

  package init?(_ written: String) {
    let text = written.trimmed
    let isBracketed = text.hasPrefix("[") && text.hasSuffix("]")
    let host = isBracketed ? String(text.dropFirst().dropLast()) : text
    if let id = DeviceID(text) {
      self = .id(id)
    } else if let address = PeerAddress(text) ?? PeerAddress(host: host, port: Role.receiver.defaultPort) {
      guard address.port != 0 else { return nil }
      self = .address(address)
    } else if let (host, digits) = Self.hostAndPort(in: text) {
      guard let port = UInt16(digits), port != 0 else { return nil }
      self = .host(host, port: port)
    } else {
      guard DeviceName.isValid(text) else { return nil }
      self = .label(text)
    }
  }

  package var wholeID: DeviceID? {
    if case .id(let id) = self { id } else { nil }
  }

  package var isAddress: Bool { port != nil }

  /// Nil unless it is an address or a host.
  var port: UInt16? {
    switch self {
    case .address(let address): address.port
    case .host(_, let port): port
    case .id, .label: nil
    }
  }

  /// The host that a label may mean when no device bears it: `localhost`, or a name with a dot in it.
  var asHost: PeerSelector? {
    guard case .label(let label) = self, label.lowercased() == "localhost" || label.contains(".") else {
      return nil
    }
    return Self.hostAndPort(in: label + ":0").map { host, _ in .host(host, port: Role.receiver.defaultPort) }
  }

  /// Where to dial an address or a host. One that was written with no port gets `defaultPort`.
  func addresses(defaultPort: UInt16) async throws -> [PeerAddress] {
    var addresses: [SocketAddress] = []
    if case .address(let address) = self, let ip = address.socketAddress { addresses = [ip] }
    if case .host(let host, let port) = self {
      do {
        addresses = try await HostLookup.addresses(of: host, port: port)
      } catch let error as HostLookup.Failure {
        throw NearbyError(.peerNotFound, "cannot find the host of \(self): \(error); try its IP address")
      }
    }
    for index in addresses.indices where addresses[index].port == Role.receiver.defaultPort {
      addresses[index].port = defaultPort
    }
    return addresses.map(PeerAddress.init)
  }

  /// Whether `label` is enough of the start of `id` to stand for it.
  static func label(_ label: String, begins id: DeviceID) -> Bool {
    label.utf8.count >= ServiceLimits.shortestIDPrefix && id.description.hasPrefix(label.lowercased())
  }

  private static func hostAndPort(in text: String) -> (String, Substring)? {
    let parts = text.split(separator: ":", omittingEmptySubsequences: false)
    guard parts.count == 2, !parts[0].isEmpty, !parts[1].isEmpty,
      parts[0].allSatisfy({ $0.isASCII && ($0.isLetter || $0.isNumber || ".-_".contains($0)) }),
      parts[1].allSatisfy({ $0.isASCII && $0.isNumber })
    else { return nil }
    return (String(parts[0]), parts[1])
  }
}

extension PeerSelector: CustomStringConvertible {
  package var description: String {
    switch self {
    case .id(let id): id.short
    case .label(let label): label
    case .address(let address): address.description
    case .host(let host, let port): "\(host):\(port)"
    }
  }
}
