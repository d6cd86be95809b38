import NearbySystem

extension ServiceType {
  /// The name under which its instances are listed.
  var domainName: DNSName { DNSName("_\(spelling)", "_tcp", "local") }
}

/// One announced instance, and the DNS-SD records that describe it under either back end.
struct AnnouncedService: Equatable, Sendable {
  enum Subject: Equatable, Sendable {
    case peer(PeerTXTRecord)
    case veiled(PresenceToken)
    case foreign(name: String, txt: [[UInt8]])
  }

  /// Lists the service types on a link (RFC 6763 §9).
  static let typeList: DNSName = DNSName("_services", "_dns-sd", "_udp", "local")

  let type: ServiceType
  let port: UInt16
  var subject: Subject
  /// Makes the names unique. That spares the 750 ms of probing for them (RFC 6762 §8.1).
  var tag: String = AnnouncedService.randomTag()

  static func randomTag() -> String { [UInt8].random(count: 6).hex }

  /// A peer's service under a new token and a new tag. A foreign one has no such form.
  func veiled() -> AnnouncedService? {
    guard case .peer(let txt) = subject, let token = try? PresenceToken(for: txt.peer.id) else { return nil }
    return AnnouncedService(type: type, port: port, subject: .veiled(token))
  }

  var instanceName: DNSName {
    switch subject {
    case .peer(let txt): type.domainName.prepending(label(for: txt.peer))
    case .veiled: type.domainName.prepending(tag)
    case .foreign(let name, _): type.domainName.prepending(name)
    }
  }

  /// A TXT record that says nothing still holds one string (RFC 6763 §6.1).
  private var strings: [[UInt8]] {
    switch subject {
    case .peer(let txt): txt.strings
    case .veiled(let token): token.strings
    case .foreign(_, let txt): txt.isEmpty ? [[]] : txt
    }
  }

  /// As much of the display name as is legal and fits, then the tag: `Kitchen (3fa94c01be77)`.
  private func label(for peer: Peer) -> String {
    let ending = " (\(tag))"
    var label = ""
    for scalar in peer.name.unicodeScalars where Self.isAllowedInLabel(scalar) {
      guard label.utf8.count + scalar.utf8.count + ending.utf8.count <= DNSName.longestLabel else { break }
      label.unicodeScalars.append(scalar)
    }
    return label + ending
  }

  /// The built-in responder's host name. Claiming the machine's own would make Avahi rename it.
  var hostName: DNSName { DNSName("nearby-\(tag)", "local") }

  /// All records but the addresses of `host`.
  func records(host: DNSName) -> [DNSAnswer] {
    let instance = instanceName
    return [
      Self.answer(Self.typeList, .pointer(type.domainName)),
      Self.answer(type.domainName, .pointer(instance)),
      Self.answer(instance, .service(port: port, host: host)),
      Self.answer(instance, .text(strings)),
    ]
  }

  /// All records, as the built-in responder gives them on `interface`.
  func records(on interface: NetworkInterface) -> [DNSAnswer] {
    let host = hostName
    let addresses = interface.addresses.prefix(DiscoveryLimits.addressesPerPeer)
    return records(host: host) + addresses.map { Self.answer(host, .address($0.ip)) }
  }

  /// One of our records, with the lifetime that its kind has. Only pointers are shared with others.
  static func answer(_ name: DNSName, _ content: DNSRecord.Content) -> DNSAnswer {
    let record = DNSRecord(name: name, content: content)
    let isLasting = record.type == .ptr || record.type == .txt
    return DNSAnswer(
      record: record, ttl: isLasting ? DiscoveryLimits.recordTTL : DiscoveryLimits.presenceTTL,
      flushesCache: record.type != .ptr)
  }

  /// RFC 6763 §4.1.1 forbids ASCII's controls, and Avahi takes non-characters for invalid UTF-8.
  static func isAllowedInLabel(_ scalar: Unicode.Scalar) -> Bool {
    scalar.value >= 0x20 && scalar.value != 0x7F && !scalar.properties.isNoncharacterCodePoint
  }
}
