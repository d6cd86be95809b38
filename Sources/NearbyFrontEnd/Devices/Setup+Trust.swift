import Nearby
package import NearbyService
import NearbySystem
import NearbyTransfer

/// Whom `nearpeer trust` is to trust, and with what.
package struct TrustRequest: Sendable {
  fileprivate let selector: PeerSelector
  fileprivate let folder: BytePath?
  fileprivate let allowsMirrors: Bool

  init(of selector: PeerSelector, by options: OptionValues) {
    (self.selector, allowsMirrors) = (selector, options.has(.grantMirror))
    folder = options.bytes(.acceptInto).map { BytePath($0).absolute }
  }
}

/// Which device a user's word means, when trust is given or taken back.
extension Setup {
  /// Trusts a device, and returns its entries. Unless its whole ID is given, `confirm` is asked about it first.
  /// `probe` finds a receiver nearby.
  package func trust(
    _ request: TrustRequest, probing probe: (PeerSelector) async throws -> KnownDevice,
    confirming confirm: (KnownDevice) async throws -> Bool
  ) async throws -> [KnownDevice] {
    let (store, selector) = (settings.knownDevices, request.selector)
    if let title = try await store.load().matching(selector).first?.protocolName.title {
      throw UsageError(
        "'\(selector)' is a \(title) device, and those cannot be trusted; see 'nearrecv --yes'")
    }
    let device = if let id = selector.wholeID { KnownDevice(id: id) } else { try await find(selector, probe) }
    let folder = try Self.ownFolder(of: device.id, by: request, among: try await store.load())
    if selector.wholeID == nil, try await !confirm(device) {
      throw NearbyError(.declined, "nothing was trusted")
    }
    if let folder {
      // Opening it makes it, and has its disk remembered.
      _ = try await Inbox(folder.path, options: inbox)
      try await store.trust(device.id, named: device.name, in: folder)
    } else {
      try await store.trust(device.id, named: device.name)
    }
    return try await store.devices.filter { $0.id == device.id }
  }

  /// Drops a device's key and any trust in it, and returns the entries that it had.
  package func forget(_ selector: PeerSelector) async throws -> [KnownDevice] {
    let known = try await settings.knownDevices.load()
    guard let id = try Self.onlyDevice(in: known, matching: selector)?.id else {
      throw NearbyError(.peerNotFound, "no known device is '\(selector)'; 'nearpeer known' lists them")
    }
    try await settings.knownDevices.forget(id)
    return known.matching(.id(id))
  }

  /// Lets any key answer at an address or a host, and returns the devices that it was held to.
  ///
  /// - Returns: Nil if `selector` means a device.
  package func forget(address selector: PeerSelector) async throws -> [KnownDevice]? {
    let place = try await settings.knownDevices.load().meaning(of: selector)
    guard place.isAddress else { return nil }
    let holders = try await settings.knownDevices.forget(place: place)
    guard !holders.isEmpty else {
      throw NearbyError(
        .peerNotFound, "no known device has answered at \(selector); 'nearpeer known' lists them")
    }
    return holders
  }

  /// Nil where the request leaves the device's folder as it is.
  private static func ownFolder(of id: DeviceID, by request: TrustRequest, among known: KnownDevices) throws
    -> KnownDevice.OwnFolder?
  {
    guard request.folder != nil || request.allowsMirrors else { return nil }
    guard let path = request.folder ?? known.ownFolder(of: id)?.path.raw else {
      throw UsageError("--allow-mirror holds only in the device's own folder, so it needs --dir")
    }
    let names = path.resolvedInPart.components
    for other in known.entries where other.id != id {
      guard let taken = known.ownFolder(of: other.id)?.path,
        zip(taken.raw.resolvedInPart.components, names).allSatisfy(==)
      else { continue }
      throw UsageError("'\(taken)' is for \(RemoteDevice(other)) alone; choose a folder beside it")
    }
    return KnownDevice.OwnFolder(LocalPath(raw: path), allowsMirrors: request.allowsMirrors)
  }

  /// A known device, one that was just declined, or a receiver nearby.
  private func find(_ selector: PeerSelector, _ probe: (PeerSelector) async throws -> KnownDevice)
    async throws
    -> KnownDevice
  {
    let known = try await settings.knownDevices.load()
    if !selector.isAddress, let device = try Self.onlyDevice(in: known, matching: selector) { return device }
    let declined = await receiverReports().flatMap(\.status.declined).compactMap { peer in
      peer.device.id.map { KnownDevice(id: $0, name: peer.name) }
    }
    if let device = try Self.onlyDevice(in: KnownDevices(entries: declined), matching: selector) {
      return device
    }
    do {
      return try await probe(selector)
    } catch let error as NearbyError where error.code == .peerNotFound {
      throw NearbyError(
        .peerNotFound,
        "'\(selector)' is neither known nor receiving nearby; run 'nearpeer id' there and trust that ID")
    }
  }

  private static func onlyDevice(in known: KnownDevices, matching selector: PeerSelector) throws
    -> KnownDevice?
  {
    let entries = known.matching(selector)
    let ids = Set(entries.map(\.id))
    guard ids.count <= 1 else {
      let choices = ids.sorted().map(\.description).joined(separator: " or ")
      throw NearbyError(.ambiguous, "'\(selector)' could be \(choices); give the ID")
    }
    return entries.first
  }
}
