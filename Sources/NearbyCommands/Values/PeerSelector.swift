import Nearby

/// A PEER as the user wrote it.
enum PeerSelector: Hashable, Sendable {
  case id(DeviceID)
  /// A name, or the start of an ID: `3f2a9c01d4e5` may be either, since containers have such host names.
  case label(String)
  case address(PeerAddress)
  case host(String, port: UInt16)

  init?(_ written: String) {
    let text = written.trimmed
    let isBracketed = text.hasPrefix("[") && text.hasSuffix("]")
    let host = isBracketed ? String(text.dropFirst().dropLast()) : text
    if let id = DeviceID(text) {
      self = .id(id)
    } else if let address = PeerAddress(text) ?? PeerAddress(host: host, port: TransferService.defaultPort) {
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

  var wholeID: DeviceID? {
    if case .id(let id) = self { id } else { nil }
  }

  /// Whether `label` is enough of the start of `id` to stand for it.
  static func label(_ label: String, begins id: DeviceID) -> Bool {
    label.utf8.count >= CommandLimits.shortestIDPrefix && id.description.hasPrefix(label.lowercased())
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
  var description: String {
    switch self {
    case .id(let id): id.short
    case .label(let label): label
    case .address(let address): address.description
    case .host(let host, let port): "\(host):\(port)"
    }
  }
}
