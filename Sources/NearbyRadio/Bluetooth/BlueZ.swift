import NearbyDBus
import NearbySystem

/// A client of bluetoothd, which undoes whatever a client began once that has gone, also by `kill -9`.
struct BlueZ: Sendable {
  static let service: String = "org.bluez"
  static let adapterInterface: String = "org.bluez.Adapter1"
  static let deviceInterface: String = "org.bluez.Device1"
  static let advertisingInterface: String = "org.bluez.LEAdvertisingManager1"
  private static let midiService: String = "03b80e5a-ede8-4b33-a751-6ce34ec4c700"
  private static let objectManager: String = "org.freedesktop.DBus.ObjectManager"

  let bus: BusConnection

  /// Connects, and subscribes to the signals that `Change` reads.
  init() async throws {
    do {
      bus = try await BusConnection(to: .system)
    } catch let error as SystemError where [.notFound, .connectionRefused].contains(error.code) {
      throw Self.absence
    }
    try await patiently { [bus] in try await bus.subscribe(to: "type='signal',sender='\(Self.service)'") }
  }

  /// The first LE adapter that is on.
  func adapter() async throws -> Adapter {
    // A call to a daemon that does not run would wait for the bus to start it, often in vain.
    let reply = try await call("NameHasOwner", of: .daemon, .string(Self.service))
    guard reply.first?.isTrue == true else { throw Self.absence }
    let adapters = try await objects(having: Self.advertisingInterface, reading: Self.adapterInterface)
    guard let first = adapters.first else { throw BluetoothFault.noAdapter }
    guard let (path, properties) = adapters.first(where: { $0.properties["Powered"]?.isTrue == true }),
      let address = BluetoothAddress(of: properties)
    else { throw Adapter.reasonForBeingOff(at: first.path) }
    return Adapter(
      path: path, address: address,
      servesMIDI: properties["UUIDs"]?.elements.contains(.string(Self.midiService)) == true)
  }

  func startScanning(on adapter: Adapter) async throws {
    let scanner = Self.interface(Self.adapterInterface, at: adapter.path)
    // Service data does not pass a filter by UUID.
    let filter: [String: BusValue] = ["Transport": .string("le"), "DuplicateData": .bool(true)]
    try await call("SetDiscoveryFilter", of: scanner, .properties(filter))
    try await call("StartDiscovery", of: scanner)
  }

  func stopScanning(on adapter: Adapter) async throws {
    try await call("StopDiscovery", of: Self.interface(Self.adapterInterface, at: adapter.path))
  }

  /// Broadcasts the object that this client serves at `path`.
  func startAdvertising(_ path: String, on adapter: Adapter) async throws {
    let manager = Self.interface(Self.advertisingInterface, at: adapter.path)
    try await call("RegisterAdvertisement", of: manager, .objectPath(path), .properties([:]))
  }

  func stopAdvertising(_ path: String, on adapter: Adapter) async throws {
    let manager = Self.interface(Self.advertisingInterface, at: adapter.path)
    try await call("UnregisterAdvertisement", of: manager, .objectPath(path))
  }

  func address(ofDeviceAt path: String) async throws -> BluetoothAddress? {
    let reply = try await call(
      "GetAll", of: Self.interface(BusInterface.properties, at: path), .string(Self.deviceInterface))
    return reply.first.flatMap(BluetoothAddress.init(of:))
  }

  /// Leaves a paired device alone, as it may be in use for other things.
  func disconnect(_ device: BluetoothAddress) async throws {
    for (path, properties) in try await objects(having: Self.deviceInterface, reading: Self.deviceInterface)
    where BluetoothAddress(of: properties) == device && properties["Paired"]?.isTrue != true {
      try await call("Disconnect", of: Self.interface(Self.deviceInterface, at: path))
    }
  }

  /// In the order of their paths.
  private func objects(having required: String, reading interface: String) async throws
    -> [(path: String, properties: BusValue)]
  {
    let reply = try await call("GetManagedObjects", of: Self.interface(Self.objectManager, at: "/"))
    return (reply.first?.dictionary ?? [:]).sorted { $0.key < $1.key }.compactMap { path, interfaces in
      interfaces[required] == nil ? nil : interfaces[interface].map { (path, $0) }
    }
  }

  @discardableResult
  private func call(_ method: String, of interface: BusInterface, _ arguments: BusValue...) async throws
    -> [BusValue]
  {
    try await patiently { try await bus.call(method, of: interface, arguments: arguments).values }
  }

  /// Without an adapter, most systems do not start the daemon.
  private static var absence: BluetoothFault { Adapter.exists ? .noDaemon : .noAdapter }

  private static func interface(_ name: String, at path: String) -> BusInterface {
    BusInterface(name, at: path, of: service)
  }
}

extension BlueZ {
  /// Properties of one interface that are new or have changed.
  struct Change {
    let path: String
    let interface: String
    let properties: BusValue

    static func all(in signal: BusMessage) -> [Change] {
      guard signal.values.count >= 2, let subject = signal.values[0].text else { return [] }
      switch signal.member {
      case "PropertiesChanged":
        return [Change(path: signal.path, interface: subject, properties: signal.values[1])]
      case "InterfacesAdded":
        return signal.values[1].dictionary.map { Change(path: subject, interface: $0, properties: $1) }
      default: return []
      }
    }
  }
}

extension BluetoothAddress {
  /// That of an adapter or a device.
  fileprivate init?(of properties: BusValue) {
    self.init(properties["Address"]?.text ?? "", isRandom: properties["AddressType"]?.text == "random")
  }
}

private func patiently<Value: Sendable>(_ body: @escaping @Sendable () async throws -> Value) async throws
  -> Value
{
  guard let value = try await withTimeout(BluetoothLimits.daemonPatience, body) else {
    throw BluetoothFault.failed("bluetoothd does not answer")
  }
  return value
}
