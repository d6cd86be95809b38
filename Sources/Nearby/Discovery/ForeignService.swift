import NearbySystem

/// An instance of another program's DNS-SD service, whose protocol fixes its name and its TXT record.
///
/// It is announced and found on IP alone, by the same back ends and on the same interfaces as a peer.
package struct ForeignService: Hashable, Sendable {
  /// One that a browser has found.
  package struct Sighting: Hashable, Sendable {
    package let service: ForeignService
    /// The most promising first.
    package let addresses: [PeerAddress]
  }

  package let type: ServiceType
  /// The first label of its DNS name. It is not probed for, so it must be random enough to be unique.
  package let name: String
  /// The strings of its TXT record, in order.
  package let txt: [[UInt8]]

  /// - Throws: `NearbyError` with the code `invalidArgument` for what DNS cannot hold.
  package init(_ type: ServiceType, name: String, txt: [[UInt8]]) throws {
    guard (1...DNSName.longestLabel).contains(name.utf8.count),
      name.unicodeScalars.allSatisfy(AnnouncedService.isAllowedInLabel)
    else {
      throw NearbyError(.invalidArgument, "a service's name is 1 to 63 bytes, without control characters")
    }
    guard txt.allSatisfy({ $0.count <= UInt8.max }),
      txt.reduce(0, { $0 + 1 + $1.count }) <= DiscoveryLimits.infoBytes
    else {
      throw NearbyError(
        .invalidArgument,
        "a TXT record holds strings of at most 255 bytes, and \(DiscoveryLimits.infoBytes) in all")
    }
    (self.type, self.name, self.txt) = (type, name, txt.filter { !$0.isEmpty })
  }

  /// The value of the first string with that key, in any letter case (RFC 6763 §6.4).
  package subscript(key: String) -> [UInt8]? {
    txt.lazy.compactMap { string in
      let start = string.prefix { $0 != UInt8(ascii: "=") }
      let isMeant = String(decoding: start, as: UTF8.self).lowercased() == key.lowercased()
      return isMeant ? Array(string.dropFirst(start.count + 1)) : nil
    }.first
  }

  /// Announces it until the task is cancelled, and then says goodbye.
  ///
  /// - Parameters:
  ///   - port: The TCP port on which its program listens.
  ///   - options: The back end and the interfaces.
  ///   - onSettled: Is told, perhaps often, that browsers can find it, or else why they cannot.
  /// - Throws: `NearbyError` with the code `invalidArgument` for bad options.
  package func announce(
    at port: UInt16, options: DiscoveryOptions, onSettled: @escaping (NearbyError?) -> Void = { _ in }
  ) async throws {
    let service = AnnouncedService(type: type, port: port, subject: .foreign(name: name, txt: txt))
    let waker = DriverWaker()
    await AnnouncementDriver(options: try options.resolved(), waker: waker) {
      AnnouncementDriver.Presence(service: service)
    } settle: {
      onSettled($1)
    }.run(wokenBy: waker)
  }

  /// Passes the instances of `type` to `show`, ordered by name, at each change until the task is cancelled.
  ///
  /// - Throws: `NearbyError` with the code `invalidArgument` for bad options.
  package static func browse(
    for type: ServiceType, options: DiscoveryOptions, show: @escaping ([Sighting]) -> Void
  ) async throws {
    var shown: [Sighting] = []
    let waker = DriverWaker()
    await BrowserDriver(for: type, options: try options.resolved(), waker: waker) { instances in
      let found = sightings(of: type, among: instances)
      if exchange(&shown, with: found) != found { show(found) }
    }.run(wokenBy: waker)
  }

  /// Each instance once, however many interfaces show it. One that breaks a limit is left out.
  static func sightings(of type: ServiceType, among instances: [ServiceInstance]) -> [Sighting] {
    Dictionary(grouping: instances, by: \.name).compactMap { name, instances in
      // Nothing tells the newer of two records that a cache holds for a moment, so either will do, if always the same.
      let txt = instances.flatMap(\.txts).max { $0.joined().lexicographicallyPrecedes($1.joined()) }
      guard let label = name.labels.first.flatMap({ String(validating: $0, as: UTF8.self) }),
        let service = try? ForeignService(type, name: label, txt: txt ?? [])
      else { return nil }
      return Sighting(
        service: service, addresses: PeerList.ranking(instances.map { ($0.addresses, $0.interface) }))
    }.sorted { $0.service.name < $1.service.name }
  }
}
