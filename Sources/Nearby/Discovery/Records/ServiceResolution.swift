import NearbySystem

/// An instance of any service type, as one interface shows it.
struct ServiceInstance: Sendable {
  let name: DNSName
  /// The strings of each of its TXT records. A cache may hold an old one beside the new.
  let txts: [[[UInt8]]]
  let addresses: [SocketAddress]
  let interface: NetworkInterface
}

/// A peer as one interface shows it.
struct Sighting: Sendable {
  let txt: PeerTXTRecord
  let addresses: [SocketAddress]
  let interface: NetworkInterface
}

extension Sighting {
  /// Nil when the instance is no peer.
  init?(_ instance: ServiceInstance) {
    guard let txt = instance.txts.compactMap(PeerTXTRecord.init).max(by: { $0.revision < $1.revision }) else {
      return nil
    }
    self.init(txt: txt, addresses: instance.addresses, interface: instance.interface)
  }
}

/// Follows one interface's records from a service type to its instances, their hosts and addresses.
struct ServiceResolution: Sendable {
  private(set) var instances: [ServiceInstance] = []
  /// Every question on the way, whose answers must be kept current.
  private(set) var questions: Set<DNSQuestion> = []
  /// Those worth asking until they are answered. The list of instances is never complete.
  private(set) var openQuestions: Set<DNSQuestion> = []

  private let known: [DNSQuestion: [DNSRecord]]
  private let interface: NetworkInterface

  init(of type: DNSName, in records: Set<DNSRecord>, on interface: NetworkInterface) {
    known = Dictionary(grouping: records, by: \.question)
    self.interface = interface
    openQuestions.insert(DNSQuestion(name: type, type: .ptr))
    for case .pointer(let instance) in look(up: type, .ptr) where instance.parent == type {
      resolve(instance)
    }
  }

  private mutating func resolve(_ instance: DNSName) {
    var txts: [[[UInt8]]] = []
    var addresses: [SocketAddress] = []
    for case .text(let strings) in look(up: instance, .txt) { txts.append(strings) }
    for case .service(let port, let host) in look(up: instance, .srv) {
      for case .address(let ip) in look(up: host, .a, .aaaa) {
        if let address = SocketAddress(ip: ip, port: port, scope: interface.index), isDiallable(address) {
          addresses.append(address)
        }
      }
    }
    guard !txts.isEmpty, !addresses.isEmpty else { return }
    instances.append(ServiceInstance(name: instance, txts: txts, addresses: addresses, interface: interface))
  }

  /// The records of any of `types`. If there are none, the questions stay open.
  private mutating func look(up name: DNSName, _ types: RecordType...) -> [DNSRecord.Content] {
    let asked = types.map { DNSQuestion(name: name, type: $0) }
    let found = asked.flatMap { known[$0, default: []] }
    questions.formUnion(asked)
    if found.isEmpty { openQuestions.formUnion(asked) }
    return found.map(\.content)
  }

  /// Another machine may not point us at our own loopback services, or at a group.
  private func isDiallable(_ address: SocketAddress) -> Bool {
    if address.isLoopback { return address.port != 0 && interface.flags.contains(.loopback) }
    let isGroup = address.family == .ipv4 ? address.ip[0] >= 224 : address.ip[0] == 0xFF
    return address.port != 0 && !isGroup && address.ip.contains { $0 != 0 }
  }
}
