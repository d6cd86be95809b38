import Nearby
import NearbyRadio
import NearbyService
import NearbySystem

/// The facts about this machine and its network, as the doctor found them.
struct Examination: Sendable {
  enum Firewall: String, Sendable { case ufw, firewalld }

  /// A receiver that was seen nearby, or that is only remembered, and what dialling it gave.
  struct DialledReceiver: Sendable {
    let name: String
    let addresses: [PeerAddress]
    var isSeen: Bool = true
    /// It claims this device's ID at addresses that are not this machine's.
    var sharesOurID: Bool = false
    var outcome: Result<PeerAddress, NearbyError>
  }

  var options: DiscoveryOptions = DiscoveryOptions()
  var interfaces: [NetworkInterface] = []
  var multicast: [MulticastTrial] = []
  var avahi: AvahiTrial = .absent
  /// The port on which `nearrecv` would listen.
  var port: UInt16 = Role.receiver.defaultPort
  var isPortFree: Bool = true
  var firewall: Firewall?
  var receivers: [DialledReceiver] = []
  /// How this user's own receivers stand.
  var ownReceivers: [ProgramStatus] = []
  /// Nil without `--radio`.
  var bluetooth: Result<BluetoothAddress, BluetoothFault>?
  var servesMIDI: Bool = false
  var wifi: Result<WiFiRadio, any Error>?

  /// The interfaces on which discovery can reach other machines.
  var networks: [NetworkInterface] {
    interfaces.filter { !$0.flags.contains(.loopback) && options.obstacle(to: $0) == nil }
  }
}

extension Examination {
  /// Runs every check side by side. It changes nothing that is stored and prompts nobody.
  init(options: DiscoveryOptions, port: UInt16, id: DeviceID?, known: KnownDevices, wait: Duration)
    async throws
  {
    self.init(options: try options.resolved(), interfaces: try NetworkInterface.all(), port: port)
    let local = try LocalPeer(name: "nearpeer doctor", identity: Identity())
    isPortFree = Self.canListen(on: port)
    firewall = Self.activeFirewall
    // Where Avahi is demanded and fails, the report should say so and still cover the rest.
    var browsing = options
    browsing.backEnd = .builtIn
    if options.usesRadio {
      let adapter = await Adapter.tried()
      (bluetooth, servesMIDI) = (adapter.map(\.address), (try? adapter.get())?.servesMIDI == true)
      wifi = await Result(awaiting: WiFiRadio.bestIfPermitted)
    }
    let machine = self
    async let multicast = MulticastTrial.run(on: machine.networks, for: wait)
    async let avahi = AvahiTrial.run(as: local.peer)
    async let receivers = machine.dialReceivers(
      from: local, ownID: id, options: browsing, known: known, wait: wait)
    (self.multicast, self.avahi, self.receivers) = try await (multicast, avahi, receivers)
  }

  private static func canListen(on port: UInt16) -> Bool {
    do {
      let socket = try Socket(.tcp, .ipv4)
      try socket.allowAddressReuse()
      try socket.bind(to: .any(.ipv4, port: port))
      return true
    } catch {
      return error.code != .addressInUse
    }
  }

  /// Rules cannot be read without privileges, and a connection to oneself would not meet them.
  private static var activeFirewall: Firewall? {
    if (try? Folder.current.status(of: "/run/firewalld")) != nil { return .firewalld }
    let lines = TextFile(decoding: (try? SmallFile("/etc/ufw/ufw.conf").read()) ?? []).lines
    return lines.contains { $0.bytes.starts(with: "ENABLED=yes".utf8) } ? .ufw : nil
  }

  private func dialReceivers(
    from local: LocalPeer, ownID: DeviceID?, options: DiscoveryOptions, known: KnownDevices, wait: Duration
  ) async throws -> [DialledReceiver] {
    let own = ownID.map { [KnownDevice(id: $0, name: "this device")] } ?? []
    let seen = try await Role.receiver.devices(
      within: wait, options: options, known: KnownDevices(entries: known.entries + own))
    let unseen = known.entries.filter { entry in !seen.contains { $0.id == entry.id } }
    let timeout = options.usesRadio ? FrontEndLimits.radioListWait : ServiceLimits.shortestDial
    return await withTaskGroup(of: DialledReceiver.self) { group in
      func dial(_ name: String, _ id: DeviceID, at addresses: [PeerAddress], isSeen: Bool) {
        // Two receivers of one name and ID are seen as one, with the addresses of both.
        let foreign = id == ownID ? addresses.filter { !isLocal($0) } : []
        let addresses = foreign.isEmpty ? addresses : foreign
        group.addTask {
          let destination = Destination(addresses: addresses, id: id)
          let outcome = await Result(awaiting: {
            try await withProbe(local, to: destination, over: options.media, timeout: timeout) { $0.address }
          })
          return DialledReceiver(
            name: "\(name) (\(id.short))", addresses: addresses, isSeen: isSeen,
            sharesOurID: !foreign.isEmpty,
            outcome: outcome.mapError(NearbyError.init(wrapping:)))
        }
      }
      for found in seen { if let id = found.id { dial(found.name, id, at: found.addresses, isSeen: true) } }
      for entry in unseen {
        if let name = entry.name, let address = entry.address {
          dial(name, entry.id, at: [address], isSeen: false)
        }
      }
      return await group.reduce(into: []) { $0.append($1) }.sorted { $0.name < $1.name }
    }
  }
}

extension Setup {
  /// Tries what discovery and transfers need. It makes no identity for a device that has none yet.
  package func examine(for wait: Duration) async throws -> [Finding] {
    let stored = try? SmallFile(BytePath(settings.identityPath)).read()
    let receiving = options.has(.noConfig) ? nil : try settings.defaults(for: .nearrecv)
    var examination = try await Examination(
      options: discovery, port: receiving?.port(.port) ?? Role.receiver.defaultPort,
      id: stored.flatMap { try? IdentityFormat.decode($0).id }, known: try await settings.knownDevices.load(),
      wait: wait
    )
    examination.ownReceivers = await receiverReports().map(\.status)
    return examination.findings
  }
}
