import Nearby

/// Decides which device a name or ID means, over every protocol. It does no I/O and reads no clock.
///
/// Discovery only claims identities, so the choice is a key for the handshake to prove, and where to dial it.
struct RecipientChoice: Sendable {
  enum Verdict: Equatable {
    case nobody
    /// The expected key is listed, or one that begins as the user wrote.
    case certain(RemoteDevice)
    /// One unknown device bears the name. Another may be about to answer, so wait a moment before using it.
    case firstContact(RemoteDevice)
    case ambiguous([RemoteDevice])
    /// The name is remembered, and only other keys, or none, bear it.
    case otherKeys([RemoteDevice])

    /// The device to dial, with the addresses of all its programs that would do.
    var device: RemoteDevice? {
      switch self {
      case .certain(let device), .firstContact(let device): device
      default: nil
      }
    }
  }

  /// The protocols by which to look. The first is the one that matters most.
  let protocols: [ProtocolName]
  /// The key that must answer, when the user gave it or it is remembered.
  let expectedID: DeviceID?
  /// Where to dial, by the first protocol, before discovery has said anything.
  let lastAddresses: [PeerAddress]
  /// A host that may be meant, if no device is.
  private(set) var host: PeerSelector?
  /// Programs that have the right key, and will not do.
  var excluded: [RemoteDevice] = []

  private let label: String?
  /// Whether the key was met before, by the first protocol, so that it counts by no other.
  private let isRemembered: Bool
  /// The name that it must bear: one key may run several receivers.
  private let expectedName: String?
  private var previous: RemoteDevice?

  /// `known` holds only devices of the `available` protocols, which are in order of preference.
  ///
  /// - Throws: `ambiguous` when the selector begins the IDs of several known devices.
  init(_ selector: PeerSelector, known: KnownDevices, by available: [ProtocolName] = [.nearby]) throws {
    let entries = known.matching(selector)
    label = selector.wholeID == nil ? selector.description : nil
    if let label, let first = entries.first, !PeerSelector.label(label, begins: first.id) {
      (expectedID, expectedName) = (first.id, label)
      lastAddresses = first.lastAddresses
    } else {
      guard Set(entries.map(\.id)).count <= 1 else {
        throw NearbyError(.ambiguous, "several known IDs begin with \(selector); give more of the ID")
      }
      (expectedID, expectedName) = (selector.wholeID ?? entries.first?.id, nil)
      lastAddresses = entries.flatMap(\.lastAddresses)
    }
    isRemembered = !entries.isEmpty
    host = isRemembered ? nil : selector.asHost
    // A lesser protocol could only offer an impostor. The better ones are cheap, and would show one.
    protocols =
      entries.first.map { first in [first.protocolName] + available.prefix { $0 != first.protocolName } }
      ?? available
  }

  /// Looks for one particular device: the one that the user picked, or whose link was lost.
  init(_ device: RemoteDevice) {
    (label, expectedID, previous) = (nil, device.id, device)
    expectedName = device.withholdsName ? nil : device.name
    (protocols, lastAddresses, isRemembered) = ([device.protocolName], device.addresses, true)
  }

  /// Who is wanted, for messages.
  var description: String { label ?? previous?.name ?? expectedName ?? expectedID?.short ?? "" }

  /// Stops holding out for the earlier program: a killed one stays listed for some seconds.
  mutating func acceptAnyInstance() { previous = nil }

  /// Whether a device that has shown its key is the one that was meant.
  func admits(_ device: RemoteDevice) -> Bool {
    guard !excluded.contains(where: device.isSame) else { return false }
    guard isRemembered || expectedID != nil else { return isMeantByID(device) || bears(label, device) }
    guard device.id == expectedID, !isRemembered || device.protocolName == protocols.first else {
      return false
    }
    // Where programs cannot be told apart, another name under the key is the same device, renamed.
    return expectedName == nil || bears(expectedName, device) || device.withholdsName
      || (device.instance == nil && device.id != nil)
  }

  /// `listed` is in the order of ``protocols``.
  func verdict(among listed: [RemoteDevice]) -> Verdict {
    var matches = listed.filter(admits)
    if isRemembered || expectedID != nil {
      // Another program will do only once the one that began the transfer is gone.
      matches = Self.narrowing(matches) { previous?.isSame(as: $0) == true }
      if let device = Self.joining(Self.narrowing(matches) { bears(expectedName, $0) }) {
        return .certain(device)
      }
      let others = listed.filter { bears(expectedName, $0) && $0.id != expectedID }
      return others.isEmpty ? .nobody : .otherKeys(others)
    }
    // Anyone can take another's short ID as a name, so an ID wins.
    matches = Self.narrowing(matches, to: isMeantByID)
    matches = matches.filter { $0.protocolName == matches[0].protocolName }
    guard let device = Self.joining(matches) else { return .nobody }
    guard matches.count == 1 || matches.allSatisfy({ $0.id != nil && $0.id == device.id }) else {
      return .ambiguous(matches)
    }
    return isMeantByID(device) ? .certain(device) : .firstContact(device)
  }

  private func isMeantByID(_ device: RemoteDevice) -> Bool {
    guard let label, let id = device.id else { return false }
    return PeerSelector.label(label, begins: id)
  }

  private func bears(_ name: String?, _ device: RemoteDevice) -> Bool {
    name.map { DeviceName.matches($0, device.name) } ?? false
  }

  /// Those that are preferred, if any is.
  private static func narrowing(_ devices: [RemoteDevice], to isPreferred: (RemoteDevice) -> Bool)
    -> [RemoteDevice]
  {
    devices.contains(where: isPreferred) ? devices.filter(isPreferred) : devices
  }

  private static func joining(_ devices: [RemoteDevice]) -> RemoteDevice? {
    guard var device = devices.first else { return nil }
    device.addresses = devices.filter { $0.protocolName == device.protocolName }.flatMap(\.addresses)
    return device
  }
}
